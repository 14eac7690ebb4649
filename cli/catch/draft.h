/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A crashing program writes a draft of its report, in which frames are only addresses, since it is
 * not safe to symbolize in a signal handler. This turns the draft into the report, while the
 * program waits. lib/crash/crash.h describes a draft.
 */
#ifndef SW_CLI_CATCH_DRAFT_H
#define SW_CLI_CATCH_DRAFT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/*
 * `author` is the process that wrote the draft. With 0, no file is read, and frames are
 * OBJECT+0xADDRESS. False if it is not a draft.
 */
bool sw_complete_draft(FILE *draft, pid_t author, FILE *out);

#endif
