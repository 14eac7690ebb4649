/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/object.h"

#include "objfile/decompress.h"
#include "objfile/elf_contents.h"
#include "snapshot/likeness.h"

#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Enough for the headers and the notes that follow them, and for all of a vDSO. */
#define MAX_IMAGE_READ 65536

static void take_code_segments(struct sw_core_object *object, Elf *elf)
{
	GElf_Phdr segment;

	object->code_segments.count = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			*SW_PUSH(object->code_segments) = segment;
}

static void read_image(struct sw_core_object *object)
{
	char *buffer = sw_calloc(MAX_IMAGE_READ, 1);
	size_t size = object->start
			      ? sw_core_read(object->core, object->start, buffer, MAX_IMAGE_READ)
			      : 0;
	Elf *elf = elf_memory(buffer, size);
	GElf_Ehdr header;

	object->image = sw_duplicate(buffer, size);
	object->image_size = size;
	if (gelf_getehdr(elf, &header)) {
		uint64_t end = header.e_phoff + (uint64_t)header.e_phnum * header.e_phentsize;

		object->header_size = end <= size ? (size_t)end : 0;
		object->build_id = sw_build_id_of(elf);
		take_code_segments(object, elf);
	}
	elf_end(elf);
	free(buffer);
}

struct sw_core_object *sw_core_object_create(const struct sw_core_file *core, const char *path,
					     sw_addr start)
{
	struct sw_core_object *object = sw_calloc(1, sizeof(*object));

	object->core = core;
	object->start = start;
	object->path = sw_path_without_deleted(path);
	read_image(object);
	return object;
}

void sw_core_object_destroy(struct sw_core_object *object)
{
	sw_symbolizer_destroy(object->symbolizer);
	elf_end(object->elf);
	free(object->image);
	free(object->file.table_bytes);
	free(object->code_segments.items);
	free(object->found_path);
	free(object->build_id);
	free(object->path);
	free(object);
}

/* Null if the file may be the object. The build-id, if the core has one, has been compared. */
static const char *mismatch(struct sw_core_object *object, Elf *elf)
{
	enum sw_likeness likeness = SW_SAME_BUILD;
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	GElf_Ehdr header;

	if (!bytes)
		return "there is not enough memory to read it";
	if (!gelf_getehdr(elf, &header))
		return "it is compressed";
	if (header.e_machine != object->core->cpu->elf_machine)
		return "it is for another CPU than the core";
	/* Without a build-id, the sizes and offsets in the headers still tell most builds apart. */
	if (!object->build_id && object->header_size &&
	    (size < object->header_size || memcmp(bytes, object->image, object->header_size) != 0))
		return "its headers differ from those in the core";
	if (!object->build_id && !object->header_size)
		likeness = object->start ? sw_compare_with_core(object->core, elf, object->start)
					 : SW_UNKNOWN_BUILD;
	if (likeness == SW_OTHER_BUILD)
		return "its read-only data differs from that in the core";
	object->unverified = likeness == SW_UNKNOWN_BUILD;
	return NULL;
}

char *sw_core_object_offer(struct sw_core_object *object, const char *path)
{
	char *file_problem = sw_file_problem(path, object->build_id), *problem;
	Elf *elf = file_problem ? NULL : sw_map_elf(path);
	const char *cause = file_problem;

	if (!cause)
		cause = sw_lacks_code(elf) ? "it is a debug file, without the code"
					   : mismatch(object, elf);
	if (!cause) {
		object->found_path = sw_asprintf("%s", path);
		object->elf = elf;
		object->file.bytes = elf_rawfile(elf, &object->file.size);
		take_code_segments(object, elf);
		return NULL;
	}
	problem = sw_asprintf("%s: %s; not used", path, cause);
	free(file_problem);
	elf_end(elf);
	return problem;
}

static char *offer_vdso(struct sw_core_object *object, int fd)
{
	char *path = sw_path_of_descriptor(fd);

	free(sw_core_object_offer(object, path));
	free(path);
	return object->found_path ? NULL : sw_asprintf("the vDSO is missing from the core");
}

static void try_below(struct sw_core_object *object, const char *folder, const char *path)
{
	char *whole = sw_asprintf("%s%s", folder ? folder : "", path);

	free(sw_core_object_offer(object, whole));
	free(whole);
}

/*
 * From Linux 6.7, a core lists a file on an overlay by its path within the layer, without the mount
 * point. The path that the process used may have that, or the overlay may still be mounted here.
 */
static bool find_on_overlay(struct sw_core_object *object, const char *used_path,
			    const char *sysroot)
{
	const struct mntent *mount;
	FILE *mounts;

	/* These places are guesses, so there must be something to check a file against. */
	if (!object->build_id && !object->header_size)
		return false;
	if (used_path && *used_path == '/')
		try_below(object, sysroot, used_path);
	mounts = sysroot ? NULL : setmntent("/proc/self/mounts", "re");
	while (mounts && !object->found_path && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "overlay"))
			try_below(object, mount->mnt_dir, object->path);
	if (mounts)
		endmntent(mounts);
	return object->found_path;
}

static char *find_file(struct sw_core_object *object, const char *used_path, const char *sysroot)
{
	char *path =
		sw_asprintf("%s%s", sysroot && !object->path_is_ours ? sysroot : "", object->path);
	char *problem = sw_core_object_offer(object, path);

	free(path);
	if (!problem || find_on_overlay(object, used_path, sysroot)) {
		free(problem);
		return NULL;
	}
	path = sw_locate_by_build_id(object->build_id, sysroot, false);
	if (path) {
		free(problem);
		problem = sw_core_object_offer(object, path);
		free(path);
	}
	return problem;
}

char *sw_core_object_load(struct sw_core_object *object, const char *used_path, const char *sysroot)
{
	char *problem = NULL, *debug_path = NULL;
	int vdso = -1;

	if (!object->found_path && !strcmp(object->path, "[vdso]")) {
		vdso = sw_memory_file(object->image, object->image_size);
		problem = offer_vdso(object, vdso);
	} else if (!object->found_path) {
		problem = find_file(object, used_path, sysroot);
	}
	if (problem)
		debug_path = sw_locate_by_build_id(object->build_id, sysroot, true);
	else
		problem = sw_code_file_translate(&object->file, object->found_path, -1, sysroot);
	if (!problem && object->unverified)
		problem = sw_asprintf(
			"%s: the core lacks its build-id, and nothing else there rules out another build",
			object->found_path);
	object->symbolizer = sw_symbolizer_create_for_file(
		object->path, object->found_path ? object->found_path : debug_path, sysroot);
	if (!problem && sw_symbolizer_problem(object->symbolizer))
		problem = sw_asprintf("%s; its frames have no names",
				      sw_symbolizer_problem(object->symbolizer));
	free(debug_path);
	if (vdso >= 0)
		close(vdso);
	return problem;
}

bool sw_core_object_address(const struct sw_core_object *object, uint64_t file_offset,
			    uint64_t *address)
{
	for (size_t i = 0; i < object->code_segments.count; i++)
		if (sw_code_address(&object->code_segments.items[i], file_offset, address))
			return true;
	return false;
}
