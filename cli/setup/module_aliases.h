/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A kernel module may answer to the name of one that it replaced, as ext4 does to ext3. modprobe
 * knows this from modules.alias, but stap does not, so `-d ext3` finds nothing.
 */
#ifndef SW_CLI_SETUP_MODULE_ALIASES_H
#define SW_CLI_SETUP_MODULE_ALIASES_H

/* Rewrites the -d options in stap's command line, with a warning for each that it changes. */
void sw_follow_module_aliases(char **argv);

#endif
