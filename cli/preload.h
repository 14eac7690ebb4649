/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * `catch` and `calls record` put a library into a program with LD_PRELOAD. Some programs are out of
 * its reach, and some must be told to put up with it.
 */
#ifndef SW_CLI_PRELOAD_H
#define SW_CLI_PRELOAD_H

/* Adjusts the environment, and warns if the program will ignore a preload: "..., so OUTCOME". */
void sw_prepare_for_preload(const char *program, const char *outcome);

#endif
