/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Code that a JIT compiler generates has no ELF file to name it. By perf's convention the compiler
 * lists each function's address, size and name in /tmp/perf-PID.map, and this reads that list.
 */
#ifndef SW_OBJFILE_JIT_NAMES_H
#define SW_OBJFILE_JIT_NAMES_H

#include "util/intern.h"
#include "util/range_index.h"

struct sw_jit_names {
	struct sw_range_index index;
	struct sw_interner names;
};

/* Without a map there are no names, and lines that make no sense are passed over. */
void sw_jit_names_init(struct sw_jit_names *jit, const char *sysroot, uint64_t pid);
void sw_jit_names_deinit(struct sw_jit_names *jit);

/* Takes an address as loaded. Where code was replaced the last line wins. Null if none has it. */
const char *sw_jit_name(const struct sw_jit_names *jit, uint64_t address);

/* Does a function start in this range? */
bool sw_jit_names_within(const struct sw_jit_names *jit, uint64_t start, uint64_t size);

/* Is this one of the names under which the kernel lists shared memory, a memfd or huge pages? */
bool sw_is_anonymous_path(const char *path);

#endif
