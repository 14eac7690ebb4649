/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "units.h"

#include "../objects.h"
#include "../script.h"
#include "../user/file_list.h"

/* What is left of an evicted file or object. */
struct sw_remains {
	struct sw_build_id id;
	char path[];
};

/* A frame's name, but for its object's. The strings follow. */
struct sw_saved_name {
	struct sw_symbol_info info;
	char strings[];
};

/* A unit is one pointer, so that it changes at once. Its value tells which of the three it is. */
struct sw_unit {
	const struct sw_file *file;
	const struct sw_object *object;
	const struct sw_remains *remains;
};

static void **sw_units;
static atomic_t sw_unit_count;
/* By id. The first eviction allocates it. */
static struct sw_saved_name **sw_saved_names;

static struct sw_unit sw_read_unit(u32 number)
{
	const void *unit = smp_load_acquire(&sw_units[number]);
	const struct sw_file *file = unit;

	if (unit >= (void *)sw_files && unit < (void *)(sw_files + STAPWIND_MAX_FILES))
		return (struct sw_unit){ file, smp_load_acquire(&file->object) };
	if (unit >= (void *)sw_objects && unit < (void *)(sw_objects + SW_MAX_OBJECTS))
		return (struct sw_unit){ .object = unit };
	return (struct sw_unit){ .remains = unit };
}

static noinline u32 sw_add_unit(void *source, u32 *number)
{
	const u32 unit = atomic_fetch_add_unless(&sw_unit_count, 1, SW_MAX_ID_UNITS) + 1;

	if (unit > SW_MAX_ID_UNITS)
		return SW_UNKNOWN_UNIT;
	smp_store_release(&sw_units[unit], source);
	return cmpxchg(number, 0, unit) ?: unit;
}

static u32 sw_unit_of(const struct sw_mapping *mapping)
{
	struct sw_object *object = mapping->object;
	struct sw_file *file = mapping->file;

	if (object)
		return smp_load_acquire(&object->id_unit) ?: sw_add_unit(object, &object->id_unit);
	if (file)
		return smp_load_acquire(&file->id_unit) ?: sw_add_unit(file, &file->id_unit);
	return SW_UNKNOWN_UNIT;
}

static const char *sw_describe_unit(u32 number, struct sw_build_id *id)
{
	const struct sw_unit unit = sw_read_unit(number);

	if (unit.remains) {
		*id = unit.remains->id;
		return unit.remains->path;
	}
	*id = unit.object ? sw_object_build_id(unit.object) : unit.file->id;
	return unit.file ? unit.file->path : unit.object->path;
}

static void sw_symbolize_in_unit(u32 id, const struct sw_stored_frame *frame,
				 struct sw_symbol_info *info)
{
	const unsigned past = !(frame->mark & SW_MARK_EXACT_PC);
	const struct sw_unit unit = sw_read_unit(frame->index);
	struct sw_saved_name **names = smp_load_acquire(&sw_saved_names);

	sw_symbolize_in_file(unit.file, unit.object,
			     unit.object ? sw_table_code_span(&unit.object->table, frame->offset, 1)
					 : NULL,
			     frame->offset, past, info);
	if (!unit.remains)
		return;
	if (names && names[id])
		*info = names[id]->info;
	info->object = unit.remains->path;
	info->object_base_name = kbasename(info->object);
}

static bool sw_unit_is_going(u32 number)
{
	const struct sw_unit unit = sw_read_unit(number);

	if (unit.file)
		return READ_ONCE(unit.file->request) == SW_EVICTED;
	return unit.object && unit.object->is_late && !unit.object->file_count;
}

static struct sw_saved_name *sw_save_name(const struct sw_symbol_info *info)
{
	const size_t symbol_size = info->symbol ? strlen(info->symbol) + 1 : 0;
	const size_t source_size = info->source ? strlen(info->source) + 1 : 0;
	struct sw_saved_name *name =
		kmalloc(sizeof(*name) + symbol_size + source_size, GFP_KERNEL | __GFP_NOWARN);

	if (!name)
		return NULL;
	name->info = *info;
	name->info.table = NULL;
	if (info->symbol)
		name->info.symbol = memcpy(name->strings, info->symbol, symbol_size);
	if (info->source)
		name->info.source = memcpy(name->strings + symbol_size, info->source, source_size);
	return name;
}

static void sw_set_remains(u32 unit, const char *path, const struct sw_build_id *id)
{
	const size_t size = strlen(path) + 1;
	struct sw_remains *remains = kmalloc(sizeof(*remains) + size, GFP_KERNEL | __GFP_NOFAIL);

	remains->id = *id;
	memcpy(remains->path, path, size);
	smp_store_release(&sw_units[unit], remains);
}

/* If memory runs out, a frame is left with its file and offset. */
static void sw_save_names_of_evicted(void)
{
	const u32 ids = READ_ONCE(sw_ids.used), units = atomic_read(&sw_unit_count);

	if (!sw_saved_names)
		smp_store_release(&sw_saved_names,
				  vzalloc((STAPWIND_MAX_IDS + 1) * sizeof(void *)));
	for (u32 id = 1; sw_saved_names && id <= ids; id++) {
		const struct sw_stored_frame frame = sw_frame_of_id(id);
		struct sw_symbol_info info;

		cond_resched();
		if (frame.kind != SW_STORED_USER || !sw_unit_is_going(frame.index))
			continue;
		sw_symbolize_in_unit(id, &frame, &info);
		sw_add_source_line(&info);
		sw_saved_names[id] = sw_save_name(&info);
	}
	for (u32 unit = 1; unit <= units; unit++) {
		struct sw_build_id id;

		if (sw_unit_is_going(unit))
			sw_set_remains(unit, sw_describe_unit(unit, &id), &id);
	}
}

static int sw_units_init(void)
{
	sw_units = sw_stap_allocate((SW_MAX_ID_UNITS + 1) * sizeof(*sw_units));
	if (!sw_units)
		return -ENOMEM;
	sw_set_remains(SW_UNKNOWN_UNIT, "[unknown file]", &(struct sw_build_id){});
	return 0;
}

static void sw_units_deinit(void)
{
	for (u32 id = 1; sw_saved_names && id <= sw_ids.used; id++)
		kfree(sw_saved_names[id]);
	vfree(sw_saved_names);
	sw_saved_names = NULL;
	for (u32 unit = 0; sw_units && unit <= atomic_read(&sw_unit_count); unit++)
		kfree(sw_read_unit(unit).remains);
	sw_stap_free(sw_units);
	sw_units = NULL;
}
