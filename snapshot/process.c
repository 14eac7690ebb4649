/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/process.h"

#include "snapshot/core/copied_code.h"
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

/*
 * Cores keep the first page of each mapped ELF file, for the sake of its build-id. In a small file
 * several segments may map that page, and the object starts at the lowest.
 */
static struct sw_core_object *create_object(const struct sw_core_file *core,
					    const struct sw_core_mapping *mapping)
{
	bool is_neighbour = true;
	sw_addr start = 0;
	char byte;

	for (size_t i = (size_t)(mapping - core->mappings.items) + 1; i--;) {
		const struct sw_core_mapping *first = &core->mappings.items[i];

		if (strcmp(first->path, mapping->path) != 0)
			is_neighbour = false;
		else if (!first->file_offset && sw_core_read(core, first->range.start, &byte, 1))
			return sw_core_object_create(core, mapping->path, first->range.start);
		else if (!first->file_offset && (is_neighbour || !start))
			start = first->range.start;
	}
	return sw_core_object_create(core, mapping->path, start);
}

static void find_file(struct sw_core_process *process, const struct sw_core_mapping *mapping,
		      struct sw_core_object *object)
{
	struct sw_core_file *core = &process->core;
	const char *used_path;

	if (process->program_mapping && !strcmp(process->program_mapping->path, mapping->path)) {
		object->path_is_ours = process->executable && !core->lists_files;
		if (process->executable)
			add_problem(process, sw_core_object_offer(object, process->executable));
		used_path = sw_core_executable_name(core);
	} else {
		used_path = sw_core_library_name(
			core, process->program ? process->program->elf : NULL, mapping->path);
	}
	add_problem(process, sw_core_object_load(object, used_path, process->sysroot));
}

/* A JIT compiler may keep its code in shared memory or a scratch file, to map it twice. */
static bool holds_generated_code(const struct sw_core_process *process,
				 const struct sw_core_mapping *mapping,
				 const struct sw_core_object *object)
{
	if (object->image_size >= SELFMAG)
		return memcmp(object->image, ELFMAG, SELFMAG) != 0;
	return mapping != process->program_mapping &&
	       (sw_is_anonymous_path(mapping->path) ||
		sw_jit_names_within(&process->jit, mapping->range.start, mapping->range.size));
}

/* One path may have been two files, if it was replaced while the process ran. */
static struct sw_core_object *object_of(struct sw_core_process *process,
					const struct sw_core_mapping *mapping)
{
	struct sw_core_object *object = create_object(&process->core, mapping);
	char *key = sw_asprintf("%s %s", object->build_id ? object->build_id : "-", mapping->path);
	uint32_t number = sw_intern_text(&process->object_keys, key);

	free(key);
	if (number < process->objects.count) {
		sw_core_object_destroy(object);
		return process->objects.items[number];
	}
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
	*SW_PUSH(process->objects) = object;
	object->is_generated = holds_generated_code(process, mapping, object);
	if (!object->is_generated)
		find_file(process, mapping, object);
	return object;
}

/* Page by page, so that a patch in one place does not cost all the names. */
static bool is_true_copy(const struct sw_core_file *core, const struct sw_core_object *object,
			 sw_addr address, uint64_t offset)
{
	size_t skip = address % SW_CORE_PAGE_SIZE, size;
	char page[SW_CORE_PAGE_SIZE];

	if (!object->file.bytes)
		return true;
	if (offset < skip || offset >= object->file.size)
		return false;
	offset -= skip;
	size = sw_core_read(core, address - skip, page, sizeof(page));
	/* A loader may have left out what follows the code in its last page. */
	for (uint64_t linked;
	     size > skip + 1 && (offset + size > object->file.size ||
				 !sw_core_object_address(object, offset + size - 1, &linked));)
		size--;
	return size > skip && !memcmp(page, object->file.bytes + offset, size);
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
	if ((*object)->is_generated ||
	    (mapping->is_copy && !is_true_copy(&process->core, *object, address, *file_offset)))
		return NULL;
	return *object;
}

/* The entry point is the dynamic linker's if that was run as a command, so -e has the last word. */
static const struct sw_core_mapping *find_program(const struct sw_core_process *process)
{
	const struct sw_core_file *core = &process->core;
	const struct sw_core_mapping *found = NULL;
	Elf *elf = process->executable ? sw_map_elf(process->executable) : NULL;
	char *build_id = elf ? sw_build_id_of(elf) : NULL;

	for (size_t i = 0; build_id && !found && i < core->mappings.count; i++) {
		const struct sw_core_mapping *mapping = &core->mappings.items[i];
		struct sw_core_object *object =
			mapping->file_offset
				? NULL
				: sw_core_object_create(core, mapping->path, mapping->range.start);

		if (object && object->build_id && !strcmp(object->build_id, build_id))
			found = mapping;
		if (object)
			sw_core_object_destroy(object);
	}
	free(build_id);
	elf_end(elf);
	return found ? found : sw_core_mapping_at(core, core->entry);
}

/* Only a core without a list of files is laid out by the executable's own headers. */
static char *why_no_program(const struct sw_core_process *process)
{
	bool needs_file = !process->core.lists_files && process->core.entry;
	char *cause, *problem;

	if (!needs_file || !process->executable)
		return sw_asprintf("the core does not say where the executable was%s",
				   needs_file ? "; give it with -e" : "");
	cause = sw_file_problem(process->executable, NULL);
	problem = sw_asprintf("%s: %s; not used", process->executable,
			      cause ? cause : "its entry point does not fit that in the core");
	free(cause);
	return problem;
}

static void read_jit_names(struct sw_core_process *process)
{
	const struct sw_core_file *core = &process->core;

	sw_jit_names_init(&process->jit, process->sysroot, core->pid);
	for (size_t i = 0; i < core->mappings.count; i++)
		if (sw_is_jitdump_path(core->mappings.items[i].path))
			sw_read_jitdump(&process->jit, process->sysroot,
					core->mappings.items[i].path);
}

void sw_core_process_init(struct sw_core_process *process)
{
	const struct sw_core_file *core = &process->core;

	if (!core->lists_files)
		sw_core_map_from_link_map(&process->core, process->executable, process->sysroot);
	else
		sw_core_map_copied_code(&process->core);
	process->mapped_objects = sw_calloc(core->mappings.count, sizeof(struct sw_core_object *));
	/* A live process's names are read from its own root folder. */
	if (!process->live)
		read_jit_names(process);
	if (core->intended_size > core->size)
		add_problem(process, sw_asprintf("the core is truncated to %" PRIu64 " of %" PRIu64
						 " bytes: the memory in the rest is missing",
						 core->size, core->intended_size));
	if (core->damaged_notes)
		add_problem(process, sw_asprintf("the core's notes are damaged: "
						 "threads or mapped files may be missing"));
	process->program_mapping = find_program(process);
	if (process->program_mapping)
		process->program = object_of(process, process->program_mapping);
	else
		add_problem(process, why_no_program(process));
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
