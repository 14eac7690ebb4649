/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "modules.h"

#include "../script.h"
#include "unexported.h"

static unsigned sw_module_load_count;
static DEFINE_MUTEX(sw_modules_mutex);

static struct sw_range sw_module_range(const struct module *module, enum sw_module_part part)
{
	unsigned long size, start = sw_module_part(module, part, &size);

	return (struct sw_range){ start, size };
}

static struct sw_module_load *sw_load_of(const struct module *module)
{
	for (unsigned i = smp_load_acquire(&sw_module_load_count); module && i--;)
		if (smp_load_acquire(&sw_module_loads[i].module) == module)
			return &sw_module_loads[i];
	return NULL;
}

static bool sw_find_kernel_site(struct sw_object *object, unsigned long address,
				struct sw_kernel_site *site)
{
	for (unsigned i = 0; object && i < sw_table_count(&object->table, SW_PART_SPANS); i++) {
		*site = (struct sw_kernel_site){ object, &object->table.spans[i],
						 address - object->span_starts[i] };
		if (object->span_starts[i] && site->offset < site->span->size)
			return true;
	}
	return false;
}

static void sw_locate_kernel(struct sw_object *object)
{
	const struct sw_table *table = &object->table;
	unsigned spans = sw_table_count(table, SW_PART_SPANS);
	unsigned long linked_text = 0;

	if (!sw_object_has_id(object, SW_ID_BUILD_ID, sw_kernel.id.bytes, sw_kernel.id.size)) {
		sw_stap_warn("stapwind: %s is not the running kernel, so its table is not used",
			     object->path);
		return;
	}
	for (unsigned i = 0; i < spans; i++)
		if (table->spans[i].anchor_name)
			linked_text = table->spans[i].address + table->spans[i].anchor_offset;
	/* The per-CPU segment is linked at 0, and is not where KASLR moves the rest. */
	for (unsigned i = 0; linked_text && i < spans; i++)
		if (table->spans[i].address >= TASK_SIZE_MAX)
			object->span_starts[i] =
				table->spans[i].address - linked_text + sw_kernel.text.start;
	sw_kernel_object = object;
}

/* sysfs has no sections yet for an arriving module, so each is found through one of its symbols. */
static void sw_locate_module(struct sw_object *object, const struct module *module)
{
	const struct sw_table *table = &object->table;

	for (unsigned i = 0; i < sw_table_count(table, SW_PART_SPANS); i++) {
		const struct sw_span *span = &table->spans[i];
		unsigned long anchor = 0;
		char *name = NULL;

		if (span->anchor_name)
			name = kasprintf(GFP_KERNEL, "%s:%s", module->name,
					 table->strings + span->anchor_name);
		if (name)
			anchor = kallsyms_lookup_name(name);
		kfree(name);
		object->span_starts[i] = anchor ? anchor - span->anchor_offset : 0;
		/* SystemTap needs these too, for probes and global variables. */
		if (module->state == MODULE_STATE_COMING && within_module_core(anchor, module))
			sw_stap_place_section(object->name, table->strings + span->name,
					      object->span_starts[i]);
	}
}

static struct sw_object *sw_object_for_module(const struct module *module)
{
	sw_for_each_embedded_object(object) {
		const struct sw_table_header *header = object->table.header;

		if (!sw_object_is(object, SW_OBJECT_MODULE) ||
		    strcmp(object->name, module->name) != 0)
			continue;
		if (header->id_kind == SW_ID_BUILD_ID &&
		    sw_module_has_build_id(module, header->id, header->id_size))
			return object;
		sw_stap_warn(
			"stapwind: module %s does not have the build-id of %s, so the kernel's own unwind data serves it",
			module->name, object->path);
	}
	return NULL;
}

/* A new record or, when there are no more, that of an unloaded module which no stack id names. */
static struct sw_module_load *sw_free_module_load(void)
{
	if (sw_module_load_count < SW_MAX_MODULE_LOADS)
		return &sw_module_loads[sw_module_load_count];
	/* A probe may be about to make an id with a record that it found before its module went. */
	synchronize_rcu();
	for (unsigned i = 0; i < SW_MAX_MODULE_LOADS; i++)
		if (!sw_module_loads[i].module && !READ_ONCE(sw_module_loads[i].has_ids))
			return &sw_module_loads[i];
	return NULL;
}

/* Needs sw_modules_mutex. A module without a record is walked and named by the kernel's own data.
 */
static void sw_note_module(struct module *module)
{
	struct sw_module_load *load = sw_load_of(module) ? NULL : sw_free_module_load();

	if (!load)
		return;
	load->text = sw_module_range(module, SW_MODULE_TEXT);
	strscpy(load->name, module->name, sizeof(load->name));
	load->warned = false;
	load->object = sw_object_for_module(module);
	if (load->object)
		sw_locate_module(load->object, module);
	smp_store_release(&load->module, module);
	if (sw_module_load_count < SW_MAX_MODULE_LOADS)
		smp_store_release(&sw_module_load_count, sw_module_load_count + 1);
}

static int sw_module_changed(struct notifier_block *notifier, unsigned long state, void *module)
{
	struct sw_module_load *load;

	mutex_lock(&sw_modules_mutex);
	load = sw_load_of(module);
	if (state == MODULE_STATE_COMING)
		sw_note_module(module);
	else if (state == MODULE_STATE_GOING && load)
		WRITE_ONCE(load->module, NULL);
	atomic_inc(&sw_kernel_generation);
	mutex_unlock(&sw_modules_mutex);
	return NOTIFY_DONE;
}

/* It runs before SystemTap's notifier, which arms the module's probes. */
static struct notifier_block sw_module_notifier = { .notifier_call = sw_module_changed,
						    .priority = 1 };

/* A live module that has no record. While the mutex holds back its notifier, it cannot be freed. */
static struct module *sw_unnoted_module(void)
{
	struct module *module, *found = NULL;

	preempt_disable();
	/* The list is a ring, so its unexported head is the one link that lies in no module. */
	list_for_each_entry_rcu(module, &THIS_MODULE->list, list, true) {
		if (sw_module_at((unsigned long)module) == module &&
		    READ_ONCE(module->state) == MODULE_STATE_LIVE && !sw_load_of(module))
			found = module;
	}
	if (!sw_load_of(THIS_MODULE))
		found = THIS_MODULE;
	preempt_enable();
	return found;
}

static int sw_modules_init(void)
{
	struct module *module;
	int error;

	sw_for_each_embedded_object(object) {
		if (sw_object_is(object, SW_OBJECT_KERNEL))
			sw_locate_kernel(object);
	}
	sw_module_loads = sw_stap_allocate(SW_MAX_MODULE_LOADS * sizeof(*sw_module_loads));
	if (!sw_module_loads)
		return -ENOMEM;
	error = register_module_notifier(&sw_module_notifier);
	mutex_lock(&sw_modules_mutex);
	while (!error && sw_module_load_count < SW_MAX_MODULE_LOADS &&
	       (module = sw_unnoted_module()))
		sw_note_module(module);
	mutex_unlock(&sw_modules_mutex);
	return error;
}

static void sw_modules_deinit(void)
{
	if (!sw_module_loads)
		return;
	unregister_module_notifier(&sw_module_notifier);
	sw_stap_free(sw_module_loads);
	sw_module_loads = NULL;
}
