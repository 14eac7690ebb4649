/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A recording is a tree of folders, and each folder with a file named `metadata` is one CTF trace.
 * This finds them. It also checks that their files are not cut short, which libbabeltrace2 would
 * miss or hang on.
 */
#ifndef SW_CALLS_REPORT_CTF_FILES_H
#define SW_CALLS_REPORT_CTF_FILES_H

#include <stdbool.h>
#include <stddef.h>

struct sw_ctf_folders {
	char **items;
	size_t count, capacity;
	bool has_ctf_2; /* one of them is in version 2 of the format */
};

/* False, after saying why, if there is none or one is cut short. Free the list in any case. */
bool sw_ctf_find(const char *root, struct sw_ctf_folders *folders);
void sw_ctf_folders_deinit(struct sw_ctf_folders *folders);

#endif
