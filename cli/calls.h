/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The two halves of `stapwind calls`. Each is built only if its library is there. */
#ifndef SW_CLI_CALLS_H
#define SW_CLI_CALLS_H

/* argv[0] is "calls", and the action's own arguments follow. */
int sw_calls_record(int argc, char **argv);
int sw_calls_report(int argc, char **argv);

#endif
