/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Writes a file whole or not at all: into a temporary file beside it, which is then renamed. */
#ifndef SW_UTIL_OUTPUT_H
#define SW_UTIL_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct sw_output {
	FILE *stream;
	char *path;
	char *temporary; /* null when writing in place */
};

/*
 * A null path or "-" is standard output; a device or a pipe is written in place. An existing file
 * keeps its mode, and a symbolic link to one is followed. On failure these set errno.
 */
bool sw_output_open(struct sw_output *output, const char *path);

/* Each ends the output. After a failed commit, as after a discard, the old file is untouched. */
bool sw_output_commit(struct sw_output *output);
void sw_output_discard(struct sw_output *output);

#endif
