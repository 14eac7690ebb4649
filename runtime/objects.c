/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objects.h"

#include "embedded.h"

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

static struct sw_object *sw_embedded_object(enum sw_id_kind kind, const void *id, unsigned size)
{
	unsigned count = smp_load_acquire(&sw_object_count);

	for (struct sw_object *object = sw_objects; object < sw_objects + count && !object->is_late;
	     object++)
		if (sw_object_is(object, SW_OBJECT_USER) &&
		    sw_object_has_id(object, kind, id, size))
			return object;
	return NULL;
}

static struct sw_object *sw_object_add(const struct sw_object *object)
{
	sw_objects[sw_object_count] = *object;
	smp_store_release(&sw_object_count, sw_object_count + 1);
	return &sw_objects[sw_object_count - 1];
}

static int sw_objects_init(void)
{
	sw_objects = _stp_vzalloc((SW_MAX_OBJECTS + 1) * sizeof(*sw_objects));
	if (!sw_objects)
		return -ENOMEM;
	for (int i = 0; i < SW_EMBEDDED_COUNT; i++) {
		const struct sw_embedded_table *embedded = &sw_embedded_tables[i];
		struct sw_object object = { .name = embedded->name, .path = embedded->path };
		const char *fault = sw_table_init(&object.table, embedded->bytes, embedded->size);

		if (fault) {
			_stp_warn("stapwind: %s: %s", object.path, fault);
			continue;
		}
		if (!sw_object_is(&object, SW_OBJECT_USER)) {
			size_t spans = sw_table_count(&object.table, SW_PART_SPANS);

			object.span_starts = kcalloc(spans, sizeof(unsigned long), GFP_KERNEL);
			if (!object.span_starts)
				return -ENOMEM;
		}
		sw_object_add(&object);
	}
	return 0;
}

static void sw_objects_deinit(void)
{
	for (unsigned i = 0; i < sw_object_count; i++) {
		kfree(sw_objects[i].span_starts);
		if (sw_objects[i].is_late)
			vfree(sw_objects[i].table.header);
	}
	sw_object_count = 0;
	if (sw_objects)
		_stp_vfree(sw_objects);
	sw_objects = NULL;
}
