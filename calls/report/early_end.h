/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Removes a half-written report if a signal ends the program. SIGABRT, SIGFPE and SIGBUS are
 * reported as a damaged trace: libbabeltrace2 meets some damage with an assertion or a division by
 * 0, and it maps files that may shrink while it reads them.
 */
#ifndef SW_CALLS_REPORT_EARLY_END_H
#define SW_CALLS_REPORT_EARLY_END_H

/* `temporary` is a file to remove then, or null. Forget it before its name is freed. */
void sw_prepare_for_early_end(const char *folder, const char *temporary);
void sw_forget_unfinished_file(void);

#endif
