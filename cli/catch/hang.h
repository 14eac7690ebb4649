/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The report on a process that hangs: the stack and the registers of every thread. The process is
 * stopped only while its stacks are copied, and needs no preload. The copy is a small core file, so
 * the report is that of `stapwind core`.
 */
#ifndef SW_CLI_CATCH_HANG_H
#define SW_CLI_CATCH_HANG_H

#include "cli/catch/log.h"

#include <sys/types.h>

/* False, after saying why, if the report is missing or lacks something. */
bool sw_report_hang(pid_t pid, const struct sw_log *log);

/* The same for a command that has run for so long, and its descendants but `spared`. */
bool sw_report_hung_family(pid_t pid, pid_t spared, unsigned seconds, const struct sw_log *log);

#endif
