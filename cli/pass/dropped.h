/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stap drops a -d file that it cannot read from its list of objects, without saying why. */
#ifndef SW_CLI_PASS_DROPPED_H
#define SW_CLI_PASS_DROPPED_H

#include "cli/pass/stap_symbols.h"

/* Warns of each such file on the command line of the stap that this process descends from. */
void sw_explain_dropped_files(const struct sw_stap_objects *listed);

#endif
