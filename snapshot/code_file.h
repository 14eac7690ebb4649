/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a walk needs of a program or library: its bytes, for the code, and its unwind table. */
#ifndef SW_SNAPSHOT_CODE_FILE_H
#define SW_SNAPSHOT_CODE_FILE_H

#include "languages/python/python.h"
#include "runtime/unwind/table/table.h"

#include <stddef.h>

/* All zeroes is a file that was not found. Its owner keeps the bytes, and frees `table_bytes`. */
struct sw_code_file {
	const char *bytes;
	size_t size;
	void *table_bytes; /* null without a table */
	struct sw_table table;
	struct sw_python python;
};

/*
 * Makes the table of the file that is open as `fd`, or else at `path`. Null, or a problem to free.
 */
char *sw_code_file_translate(struct sw_code_file *file, const char *path, int fd,
			     const char *sysroot);

/* Needs only its bytes. The above has done this. */
void sw_code_file_find_interpreter(struct sw_code_file *file);

/* SW_RULE_NONE if there is none for that CPU. The file may be null. */
void sw_code_file_rule(const struct sw_code_file *file, const struct sw_cpu *cpu, sw_u64 offset,
		       struct sw_rule *rule);

#endif
