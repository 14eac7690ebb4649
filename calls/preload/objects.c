/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/objects.h"

#include "calls/format.h"
#include "lib/process/path.h"

#include <string.h>

static struct sw_calls_object objects[SW_CALLS_MAX_OBJECTS + 1];
static unsigned claimed;

unsigned sw_calls_object_count(void)
{
	unsigned count = __atomic_load_n(&claimed, __ATOMIC_RELAXED);

	return count < SW_CALLS_MAX_OBJECTS ? count : SW_CALLS_MAX_OBJECTS;
}

const struct sw_calls_object *sw_calls_object(unsigned number)
{
	return __atomic_load_n(&objects[number].is_ready, __ATOMIC_ACQUIRE) ? &objects[number]
									    : NULL;
}

/* Without a build-id, only the loader's name for the file tells an object from its successor. */
static bool is_same(const struct sw_calls_object *object, const struct sw_image *image,
		    struct sw_range id)
{
	if (object->range.start != image->range.start || object->range.size != image->range.size ||
	    object->build_id_size != id.size)
		return false;
	if (id.size)
		return !memcmp(object->build_id, (const void *)id.start, id.size);
	return object->is_never_unloaded || !image->link_map ||
	       !strncmp((const char *)object->build_id, basename(image->link_map->l_name),
			sizeof(object->build_id));
}

/* Two threads may both add an object, which only wastes a number. */
static SW_NOINLINE unsigned add(const struct sw_image *image, struct sw_range id)
{
	struct sw_calls_object *object;
	struct sw_mapping mapping;
	unsigned number;

	if (sw_calls_object_count() == SW_CALLS_MAX_OBJECTS)
		return SW_CALLS_NO_OBJECT;
	number = __atomic_add_fetch(&claimed, 1, __ATOMIC_RELAXED);
	if (number > SW_CALLS_MAX_OBJECTS)
		return SW_CALLS_NO_OBJECT;
	object = &objects[number];
	object->range = image->range;
	object->bias = image->bias;
	object->is_never_unloaded = sw_image_is_never_unloaded(image);
	object->build_id_address = id.start;
	object->build_id_size = (sw_u8)id.size;
	if (id.size) {
		memcpy(object->build_id, (const void *)id.start, id.size);
	} else if (image->link_map) {
		const char *name = basename(image->link_map->l_name);

		memcpy(object->build_id, name, strnlen(name, sizeof(object->build_id)));
	}
	sw_image_path(image, &mapping, object->path, sizeof(object->path));
	__atomic_store_n(&object->is_ready, true, __ATOMIC_RELEASE);
	return object->is_never_unloaded ? SW_CALLS_NEVER_UNLOADED : number;
}

unsigned sw_calls_object_at(sw_addr address)
{
	unsigned count = sw_calls_object_count();
	struct sw_image image;
	struct sw_range id;

	if (!sw_image_at(address, &image) || !sw_image_read_headers(&image))
		return SW_CALLS_NO_OBJECT;
	id = sw_image_build_id(&image);
	if (id.size > sizeof(objects->build_id))
		id.size = 0;
	for (unsigned number = 1; number <= count; number++) {
		const struct sw_calls_object *object = sw_calls_object(number);

		if (object && is_same(object, &image, id))
			return object->is_never_unloaded ? SW_CALLS_NEVER_UNLOADED : number;
	}
	return add(&image, id);
}

bool sw_calls_object_is_at(unsigned number, sw_addr address)
{
	const struct sw_calls_object *object = &objects[number];
	const struct sw_range id = { object->build_id_address, object->build_id_size };
	struct sw_image image;

	/* The first page is there whichever object this is, and nearly always holds the id. */
	if (id.size &&
	    sw_range_has((struct sw_range){ object->range.start, SW_PAGE_SIZE }, id.start,
			 id.size) &&
	    sw_ask_loader(address, &image) && image.range.start == object->range.start)
		return !memcmp(object->build_id, (const void *)id.start, id.size);
	return sw_calls_object_at(address) == number;
}
