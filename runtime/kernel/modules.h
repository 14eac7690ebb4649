/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where the kernel and its modules are loaded, and which of them have a table. A notifier keeps the
 * list current. Look-ups take no lock, but need preemption off so that a module cannot be freed
 * under them.
 */
#ifndef SW_KERNEL_MODULES_H
#define SW_KERNEL_MODULES_H

#include "../objects.h"
#include "../walker.h"
#include "module_identity.h"

#ifndef SW_MAX_MODULE_LOADS
#define SW_MAX_MODULE_LOADS 2048
#endif

/* One load of a module. It stays after the module has gone, if stack ids refer to it. */
struct sw_module_load {
	struct module *module; /* null once it is unloaded */
	struct sw_object *object;
	struct sw_range text;
	char name[MODULE_NAME_LEN];
	bool has_ids;
	int warned;
};

/* An address of kernel code or data, in a table's terms. */
struct sw_kernel_site {
	struct sw_object *object;
	const struct sw_span *span;
	unsigned long offset;
};

static struct sw_object *sw_kernel_object;
static struct sw_module_load *sw_module_loads;
/* Rises whenever a module's address may come to hold other code. */
static atomic_t sw_kernel_generation;

static struct sw_range sw_module_range(const struct module *module, enum sw_module_part part);

/* Null for a null module, and if there was no record to spare. */
static struct sw_module_load *sw_load_of(const struct module *module);

/* False if the object is null, or none of its spans holds the address. */
static bool sw_find_kernel_site(struct sw_object *object, unsigned long address,
				struct sw_kernel_site *site);

/* These two may sleep. The objects must be listed first. */
static int sw_modules_init(void);
static void sw_modules_deinit(void);

#endif
