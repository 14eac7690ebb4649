/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Gets a crash report to its reader. The work is done by a child that shares the program's memory,
 * but has its own stack, descriptors and limits. So it has room whatever the program has used up,
 * and a second fault or a hang costs only the report.
 */
#ifndef SW_LIB_CRASH_DELIVER_H
#define SW_LIB_CRASH_DELIVER_H

#include "lib/crash/report.h"

/*
 * Returns once the report is written, or has taken too long. All signals must be blocked, and only
 * one thread may be here at a time.
 */
void sw_report_crash(const struct sw_crash *crash);

#endif
