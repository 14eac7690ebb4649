/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Code that a JIT compiler generates has no ELF file to name it. By perf's conventions the compiler
 * lists each function's address, size and name in /tmp/perf-PID.map, or in a jitdump file, which it
 * maps so that it can be found. Only a jitdump tells when an address had which function.
 */
#ifndef SW_OBJFILE_JIT_NAMES_H
#define SW_OBJFILE_JIT_NAMES_H

#include "util/intern.h"
#include "util/memory.h"
#include "util/range_index.h"

struct sw_jit_names {
	struct sw_range_index index; /* a function's rank is its number, in the order of loading */
	SW_VECTOR(uint64_t) times;   /* for each rank, or 0 if it is not known; they never fall */
	struct sw_interner names;
};

/* Without a map there are no names, and lines that make no sense are passed over. */
void sw_jit_names_init(struct sw_jit_names *jit, const char *sysroot, uint64_t pid);
void sw_jit_names_deinit(struct sw_jit_names *jit);

bool sw_is_jitdump_path(const char *path);

/* Adds a jitdump's names, as far as it is sound. They come before those of the map. */
void sw_read_jitdump(struct sw_jit_names *jit, const char *sysroot, const char *path);

/*
 * Takes an address as loaded, and a time by CLOCK_MONOTONIC, or 0 for the latest. Null if no
 * function had that address by then.
 */
const char *sw_jit_name(const struct sw_jit_names *jit, uint64_t address, uint64_t time);

/* Does a function start in this range? */
bool sw_jit_names_within(const struct sw_jit_names *jit, uint64_t start, uint64_t size);

/* Is this one of the names under which the kernel lists shared memory, a memfd or huge pages? */
bool sw_is_anonymous_path(const char *path);

#endif
