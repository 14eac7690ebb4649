/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Symbolizes recorded frames. Each is an offset in a unit, which is one piece of loaded code: the
 * kernel, a section of a module, a mapped file, anonymous memory, or a Python file, whose offsets
 * are lines. This finds the unit's file, or a JIT's perf map, and looks up functions and lines
 * there.
 */
#ifndef SW_PROFILE_SOURCES_UNITS_H
#define SW_PROFILE_SOURCES_UNITS_H

#include "profile/profile.h"
#include "profile/sources/jit.h"
#include "util/memory.h"

enum sw_unit_kind {
	SW_UNIT_KERNEL,
	SW_UNIT_MODULE,
	SW_UNIT_USER,
	SW_UNIT_ANONYMOUS,
	SW_UNIT_PYTHON
};

/* A text that is not known is null. */
struct sw_unit {
	enum sw_unit_kind kind;
	const char *build_id;
	const char *section;
	const char *path;
	const char *anchor; /* the kernel's symbol that offsets count from, if not _stext */
	bool is_located;    /* the source has looked for its file, and `found_path` is the result */
	const char *found_path;

	/* Set when it is first needed. */
	struct sw_symbolizer *symbolizer;
	uint32_t object;
	bool has_base;
	uint64_t base; /* in the kernel, the address as linked that offsets count from */
};

/* Start from all zeroes and a profile. */
struct sw_unit_namer {
	struct sw_profile *profile;
	const char *kernel_release;
	bool is_offline; /* the processes do not run here now */
	const char *sysroot;
	struct sw_interner files; /* numbers the symbolizers, which a module's sections share */
	SW_VECTOR(struct sw_symbolizer *) symbolizers;
	struct sw_jit_processes jits;
};

void sw_unit_namer_deinit(struct sw_unit_namer *namer);

/* A frame as it is recorded. */
struct sw_unit_site {
	uint64_t offset;
	const char *symbol; /* what its source knew, or null */
	bool inexact;
};

/* The pid of every frame on a kernel stack. */
#define SW_KERNEL_PID 0

/* The profile's location for a frame. Only in an anonymous unit does it depend on the last two. */
uint32_t sw_name_site(struct sw_unit_namer *namer, struct sw_unit *unit,
		      const struct sw_unit_site *frame, uint32_t pid, uint64_t time);

#endif
