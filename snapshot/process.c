/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/process.h"

#include "snapshot/core/link_map.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Takes the line over. */
static void add_problem(struct sw_core_process *process, char *line)
{
	if (line)
		sw_intern_text(&process->problems, line);
	free(line);
}

/* Cores keep the first page of each mapped ELF file, for the sake of its build-id. */
static struct sw_core_image image_of(const struct sw_core_file *core,
				     const struct sw_core_mapping *mapping)
{
	for (size_t i = (size_t)(mapping - core->mappings.items) + 1; i--;) {
		const struct sw_core_mapping *first = &core->mappings.items[i];
		struct sw_core_image image = { .path = mapping->path };

		if (first->file_offset || strcmp(first->path, mapping->path) != 0)
			continue;
		image.size = sw_core_memory(core, first->range.start, &image.bytes);
		if (image.size)
			return image;
	}
	return (struct sw_core_image){ .path = mapping->path };
}

static bool is_executable(const struct sw_core_file *core, const struct sw_core_mapping *mapping)
{
	const struct sw_core_mapping *entry = sw_core_mapping_at(core, core->entry);

	return entry && !strcmp(entry->path, mapping->path);
}

static void find_file(struct sw_core_process *process, const struct sw_core_mapping *mapping,
		      struct sw_core_object *object)
{
	const struct sw_core_file *core = &process->core;
	const char *used_path;

	if (is_executable(core, mapping)) {
		if (process->executable)
			add_problem(process, sw_core_object_offer(object, process->executable));
		used_path = sw_core_executable_name(core);
	} else {
		used_path = sw_core_library_name(
			core, process->program ? process->program->elf : NULL, mapping->path);
	}
	add_problem(process, sw_core_object_load(object, used_path, process->sysroot, core->cpu));
}

/* One path may have been two files, if it was replaced while the process ran. */
static struct sw_core_object *object_of(struct sw_core_process *process,
					const struct sw_core_mapping *mapping)
{
	struct sw_core_object *object = sw_core_object_create(image_of(&process->core, mapping));
	char *key = sw_asprintf("%s %s", object->build_id ? object->build_id : "-", mapping->path);
	uint32_t number = sw_intern_text(&process->object_keys, key);

	free(key);
	if (number < process->objects.count) {
		sw_core_object_destroy(object);
		return process->objects.items[number];
	}
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
	*SW_PUSH(process->objects) = object;
	find_file(process, mapping, object);
	return object;
}

struct sw_core_object *sw_core_object_at(struct sw_core_process *process, sw_addr address,
					 uint64_t *file_offset)
{
	const struct sw_core_mapping *mapping = sw_core_mapping_at(&process->core, address);
	struct sw_core_object **object;

	if (!mapping)
		return NULL;
	object = &process->mapped_objects[mapping - process->core.mappings.items];
	if (!*object)
		*object = object_of(process, mapping);
	*file_offset = address - mapping->range.start + mapping->file_offset;
	return *object;
}

void sw_core_process_init(struct sw_core_process *process)
{
	const struct sw_core_file *core = &process->core;
	uint64_t ignored;

	if (!core->lists_files)
		sw_core_map_from_link_map(&process->core, process->executable, process->sysroot);
	process->mapped_objects = sw_calloc(core->mappings.count, sizeof(struct sw_core_object *));
	sw_jit_names_init(&process->jit, process->sysroot, core->pid);
	if (core->intended_size > core->size)
		add_problem(process, sw_asprintf("the core is truncated to %" PRIu64 " of %" PRIu64
						 " bytes: the memory in the rest is missing",
						 core->size, core->intended_size));
	if (core->damaged_notes)
		add_problem(process, sw_asprintf("the core's notes are damaged: "
						 "threads or mapped files may be missing"));
	process->program = sw_core_object_at(process, core->entry, &ignored);
	if (!process->program)
		add_problem(process, sw_asprintf("the core does not say where the executable was"));
}

void sw_core_process_deinit(struct sw_core_process *process)
{
	for (uint32_t i = 0; i < process->objects.count; i++)
		sw_core_object_destroy(process->objects.items[i]);
	free(process->objects.items);
	free(process->mapped_objects);
	sw_interner_deinit(&process->object_keys);
	sw_interner_deinit(&process->problems);
	sw_jit_names_deinit(&process->jit);
}
