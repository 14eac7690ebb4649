/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What chain.c writes, followed by its stack. The layout is the same on every CPU. */
#ifndef TEST_SNAPSHOT_H
#define TEST_SNAPSHOT_H

#include <stdint.h>

#define SNAPSHOT_ROOM 16

struct snapshot {
	uint64_t pc, stack_start, stack_size;
	uint64_t registers[SNAPSHOT_ROOM];	       /* by DWARF number */
	uint64_t return_count, returns[SNAPSHOT_ROOM]; /* outermost first */
	uint64_t mapping_count;
	struct {
		uint64_t start, end, file_offset;
	} mappings[SNAPSHOT_ROOM]; /* the executable ones of the program's own file */
};

#endif
