/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the CTF traces under a folder. */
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
