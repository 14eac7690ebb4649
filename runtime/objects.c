/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objects.h"

#include "embedded.h"
#include "script.h"

static bool sw_object_is(const struct sw_object *object, enum sw_object_kind kind)
{
	return object->table.header->object_kind == kind;
}

static bool sw_object_has_id(const struct sw_object *object, enum sw_id_kind kind, const void *id,
			     unsigned size)
{
	const struct sw_table_header *header = object->table.header;

	return size && header->id_kind == kind && header->id_size == size &&
	       !memcmp(header->id, id, size);
}

static struct sw_build_id sw_object_build_id(const struct sw_object *object)
{
	const struct sw_table_header *header = object->table.header;
	struct sw_build_id id = { header->id_kind == SW_ID_BUILD_ID ? header->id_size : 0 };

	memcpy(id.bytes, header->id, sizeof(id.bytes));
	return id;
}

static struct sw_object *sw_embedded_object(enum sw_id_kind kind, const void *id, unsigned size)
{
	sw_for_each_embedded_object(object) {
		if (sw_object_is(object, SW_OBJECT_USER) &&
		    sw_object_has_id(object, kind, id, size))
			return object;
	}
	return NULL;
}

static sw_bool sw_find_table_symbol(void *object, const char *name, struct sw_range *place)
{
	const struct sw_table *table = &((struct sw_object *)object)->table;

	for (const struct sw_span *span = table->spans;
	     span < table->spans + sw_table_count(table, SW_PART_SPANS); span++) {
		const struct sw_symbol *symbol = table->symbols + span->symbols.first;

		for (u32 left = span->symbols.count; left; left--, symbol++) {
			if (strcmp(table->strings + symbol->name, name) != 0)
				continue;
			*place = (struct sw_range){ span->address + symbol->offset, symbol->size };
			return true;
		}
	}
	return false;
}

/* Works out once what naming a frame needs. */
static void sw_complete_object(struct sw_object *object)
{
	const struct sw_table *table = &object->table;
	u64 lowest = U64_MAX, highest = 0;

	for (unsigned i = 0; i < sw_table_count(table, SW_PART_SPANS); i++) {
		lowest = min(lowest, table->spans[i].address);
		highest = max(highest, table->spans[i].address + table->spans[i].size);
	}
	lowest = ALIGN_DOWN(lowest, PAGE_SIZE);
	object->linked = (struct sw_range){ lowest, PAGE_ALIGN(highest) - lowest };
	object->base_name = kbasename(object->name);
	if (IS_ENABLED(CONFIG_64BIT) && SW_READS_INTERPRETERS &&
	    sw_object_is(object, SW_OBJECT_USER) && table->cpu->word_size == sizeof(u64))
		sw_python_recognise(&object->python, sw_find_table_symbol, object);
}

static struct sw_object *sw_late_object_add(const struct sw_table *table, const char *path,
					    const char *skipped_debug_file)
{
	struct sw_object *object = sw_objects + sw_embedded_object_count;

	while (object->table.header)
		object++;
	sw_object_count = max_t(unsigned, sw_object_count, object - sw_objects + 1);
	sw_late_table_bytes += table->header->size;
	*object = (struct sw_object){ .table = *table, .is_late = true };
	object->name = object->path = kstrdup(path, GFP_KERNEL | __GFP_NOFAIL);
	if (*skipped_debug_file)
		object->skipped_debug_file = kstrdup(skipped_debug_file, GFP_KERNEL);
	sw_complete_object(object);
	return object;
}

static void sw_late_object_remove(struct sw_object *object)
{
	sw_late_table_bytes -= object->table.header->size;
	vfree(object->table.header);
	kfree(object->path);
	kfree(object->skipped_debug_file);
	*object = (struct sw_object){};
}

static int sw_objects_init(void)
{
	sw_objects = sw_stap_allocate((SW_MAX_OBJECTS + 1) * sizeof(*sw_objects));
	if (!sw_objects)
		return -ENOMEM;
	for (unsigned i = 0; i < sw_script.embedded_count; i++) {
		const struct sw_embedded_table *embedded = &sw_embedded_tables[i];
		struct sw_object object = { .name = embedded->name, .path = embedded->path };
		const char *fault = sw_table_init(&object.table, embedded->bytes, embedded->size);

		if (fault) {
			sw_stap_warn("stapwind: %s: %s", object.path, fault);
			continue;
		}
		if (!sw_object_is(&object, SW_OBJECT_USER)) {
			size_t spans = sw_table_count(&object.table, SW_PART_SPANS);

			object.span_starts = kcalloc(spans, sizeof(unsigned long), GFP_KERNEL);
			if (!object.span_starts)
				return -ENOMEM;
		}
		sw_complete_object(&object);
		sw_objects[sw_embedded_object_count++] = object;
		sw_object_count++;
	}
	return 0;
}

static void sw_objects_deinit(void)
{
	sw_for_each_object(object) {
		kfree(object->span_starts);
		if (object->is_late)
			sw_late_object_remove(object);
	}
	sw_object_count = sw_embedded_object_count = 0;
	sw_stap_free(sw_objects);
	sw_objects = NULL;
}
