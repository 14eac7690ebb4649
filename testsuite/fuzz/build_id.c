/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The kernel runtime's reader of build-ids. The input is an ELF file. */
#include "kernel_shim.h"

#include "runtime/unwind/walk.h"

#include "runtime/build_id.c" /* NOLINT(bugprone-suspicious-include) */

/* The file's header; then each program header, and two for each of its notes. */
#define MAX_READS (1 + SW_MAX_PROGRAM_HEADERS * (1 + 2 * SW_MAX_NOTES))

void fuzz(struct input input)
{
	const struct sw_range range = { (uintptr_t)input.bytes, input.size };
	struct file file = { .contents = input };
	struct sw_build_id from_memory, from_file;

	(void)sw_open_path;
	sw_read_build_id(sw_read_memory, &range, &from_memory);
	sw_read_build_id(sw_read_file, &file, &from_file);
	assert(file.reads <= MAX_READS && from_file.size <= sizeof(from_file.bytes));
	assert(!from_file.size || memmem(input.bytes, input.size, from_file.bytes, from_file.size));
	assert(!from_file.size || (from_memory.size == from_file.size &&
				   !memcmp(from_memory.bytes, from_file.bytes, from_file.size)));
}
