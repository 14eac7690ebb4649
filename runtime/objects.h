/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An object is a program, library, kernel or module that has a table. The list starts with the
 * tables that were compiled into the script's module, and late tables are added to it. Look-ups are
 * safe in any context; the rest may sleep.
 */
#ifndef SW_OBJECTS_H
#define SW_OBJECTS_H

#include "walker.h"

#define SW_MAX_OBJECTS (SW_EMBEDDED_COUNT + (SW_LATE_TABLES ? STAPWIND_MAX_FILES : 0))

struct sw_object {
	const char *name;
	const char *path;
	struct sw_table table;
	/* Where each span of the kernel or a module is loaded, or 0. */
	unsigned long *span_starts;
	bool is_late;
	int warned;
};

/* An object never changes or goes once it is counted, so probes need no lock. */
static struct sw_object *sw_objects;
static unsigned sw_object_count;

static bool sw_object_is(const struct sw_object *object, enum sw_object_kind kind);
static bool sw_object_has_id(const struct sw_object *object, enum sw_id_kind kind, const void *id,
			     unsigned size);

/*
 * Only the objects that the user named are trusted to own their id: any file can claim any
 * build-id, so a late table serves no file but those it was built from.
 */
static struct sw_object *sw_embedded_object(enum sw_id_kind kind, const void *id, unsigned size);

/* One caller at a time. */
static struct sw_object *sw_object_add(const struct sw_object *object);

static int sw_objects_init(void);
static void sw_objects_deinit(void);

#endif
