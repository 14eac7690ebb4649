/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An object is a program, library, kernel or module that has a table. The list starts with the
 * tables that were compiled into the script's module, which stay. After them is room for late
 * tables, which come and go. Look-ups are safe in any context; the rest may sleep.
 */
#ifndef SW_OBJECTS_H
#define SW_OBJECTS_H

#include "../languages/python/python.h"
#include "build_id.h"
#include "script.h"
#include "walker.h"

/* A late object goes with the last file that has it, so there are no more of them than of files. */
#define SW_MAX_LATE_OBJECTS (sw_script.has_late_tables ? STAPWIND_MAX_FILES : 0)
#define SW_MAX_OBJECTS (sw_script.embedded_count + SW_MAX_LATE_OBJECTS)
#define SW_TABLE_BYTES_LIMIT ((size_t)STAPWIND_TABLE_KB * 1024)

struct sw_object {
	const char *name;
	const char *base_name; /* the end of the name */
	const char *path;
	struct sw_range linked; /* the pages that its spans take, as linked */
	struct sw_table table;	/* its header is null in a free place */
	/* Where each span of the kernel or a module is loaded, or 0. */
	unsigned long *span_starts;
	struct sw_python python; /* only if the script takes mixed stacks */
	bool is_late;
	const char *skipped_debug_file; /* its path and why, or null */
	unsigned file_count;		/* known only during an eviction */
	u32 id_unit;			/* see ids/units.h */
	int warned;
};

/* An object never changes while a probe can reach it, so probes need no lock. */
static struct sw_object *sw_objects;
static unsigned sw_embedded_object_count;

/* Held to add or remove a late object, and for these two. */
static DEFINE_MUTEX(sw_late_objects_mutex);
static unsigned sw_object_count; /* no place beyond this has been used */
static size_t sw_late_table_bytes;

/* Rises before a place is used again, as the rule caches know objects by their places. */
static unsigned sw_objects_generation;

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define sw_for_each_embedded_object(object)         \
	for (struct sw_object *object = sw_objects; \
	     object < sw_objects + sw_embedded_object_count; object++)
#define sw_for_each_object(object)                                                         \
	for (struct sw_object *object = sw_objects; object < sw_objects + sw_object_count; \
	     object++)                                                                     \
		if (object->table.header)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool sw_object_is(const struct sw_object *object, enum sw_object_kind kind);
static bool sw_object_has_id(const struct sw_object *object, enum sw_id_kind kind, const void *id,
			     unsigned size);

/* Its size is 0 if the object has none. */
static struct sw_build_id sw_object_build_id(const struct sw_object *object);

/*
 * Only the objects that the user named are trusted to own their id: any file can claim any
 * build-id, so a late table serves no file but those it was built from.
 */
static struct sw_object *sw_embedded_object(enum sw_id_kind kind, const void *id, unsigned size);

/* Takes over the table's bytes, which are from vmalloc, and copies the strings. */
static struct sw_object *sw_late_object_add(const struct sw_table *table, const char *path,
					    const char *skipped_debug_file);

/* No probe may be able to reach it any more. */
static void sw_late_object_remove(struct sw_object *object);

static int sw_objects_init(void);
static void sw_objects_deinit(void);

#endif
