/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Cleans up if a signal ends a report. Some mean a damaged trace: libbabeltrace2 meets that with an
 * assertion or a division by 0, and maps files that may then shrink.
 */
#ifndef SW_CALLS_REPORT_EARLY_END_H
#define SW_CALLS_REPORT_EARLY_END_H

/* `temporary` is a file to remove then, or null. Forget it before its name is freed. */
void sw_prepare_for_early_end(const char *folder, const char *temporary);
void sw_forget_unfinished_file(void);

#endif
