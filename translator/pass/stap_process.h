/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Our pass runs under make, which runs under stap. stap's list of objects omits the sysroot and any
 * -d file that it could not read, so this finds stap among our ancestors and reads its command line
 * from /proc.
 */
#ifndef SW_TRANSLATOR_PASS_STAP_PROCESS_H
#define SW_TRANSLATOR_PASS_STAP_PROCESS_H

#include "translator/pass/stap_symbols.h"

/* The stap that this process descends from. If there is none, it has no words. */
struct sw_stap_process {
	long pid;
	SW_VECTOR(char *) words; /* a null follows them */
	char *sysroot;		 /* or null */
};

void sw_stap_process_init(struct sw_stap_process *stap);
void sw_stap_process_deinit(struct sw_stap_process *stap);

/* Where the file is that the target has at `path`. From malloc. */
char *sw_path_on_host(const struct sw_stap_process *stap, const char *path);

/* stap drops a -d file that it cannot read, without saying why. This warns of each. */
void sw_explain_dropped_files(const struct sw_stap_process *stap,
			      const struct sw_stap_objects *listed);

#endif
