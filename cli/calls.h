/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The two actions of `stapwind calls`. Recording needs LTTng and reporting needs libbabeltrace2, so
 * each is in a file of its own. If that is left out of the build, calls.c has a stand-in that says
 * what to install.
 */
#ifndef SW_CLI_CALLS_H
#define SW_CLI_CALLS_H

/* argv[0] is "calls", and the action's own arguments follow. */
int sw_calls_record(int argc, char **argv);
int sw_calls_report(int argc, char **argv);

#endif
