/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds an object's separate debug file, and makes sure that it is of the same build. */
#include "translator/object.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>

/* libdwfl compares the build-id or, without one, the checksum in the debug link. */
static int open_debug_file(const struct sw_object *object, char **found)
{
	char *search_path = (char *)object->options->debug_path;
	const Dwfl_Callbacks callbacks = { .find_debuginfo = sw_no_debug_file,
					   .section_address = dwfl_offline_section_address,
					   .debuginfo_path = &search_path };
	GElf_Word checksum = 0;
	const char *link = dwelf_elf_gnu_debuglink(object->file.elf, &checksum);
	Dwfl *session;
	Dwfl_Module *module = sw_elf_report(&object->file, object->name, &callbacks, &session);
	/* A search folder mirrors absolute paths. */
	char *absolute = realpath(object->name, NULL);
	const unsigned char *id;
	GElf_Addr id_address;
	void *user = NULL;
	int fd = -1;

	if (module && (dwfl_module_build_id(module, &id, &id_address) > 0 || link))
		fd = dwfl_standard_find_debuginfo(module, &user, object->name, 0,
						  absolute ? absolute : object->name, link,
						  checksum, found);
	free(absolute);
	dwfl_end(session);
	return fd;
}

static const struct sw_elf_section *next_allocated(const struct sw_elf_file *file, size_t *next,
						   const char *name)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const struct sw_elf_section *section =
			&file->sections[(*next + i) % file->section_count];

		if ((section->header.sh_flags & SHF_ALLOC) && !strcmp(section->name, name)) {
			*next = (size_t)(section - file->sections) + 1;
			return section;
		}
	}
	return NULL;
}

/* Stripping renumbers sections, so those of the two files are paired by name and order. */
static const char *match_sections(const struct sw_elf_file *file, struct sw_elf_file *debug)
{
	size_t next = 0;

	if (debug->cpu != file->cpu || debug->header.e_type != file->header.e_type)
		return "it is another kind of object";
	for (size_t i = 0; i < debug->section_count; i++) {
		struct sw_elf_section *section = &debug->sections[i];
		const struct sw_elf_section *twin =
			section->header.sh_flags & SHF_ALLOC
				? next_allocated(file, &next, section->name)
				: NULL;

		if (twin && file->header.e_type == ET_REL)
			section->address = twin->address;
		if (twin && (section->header.sh_flags & SHF_EXECINSTR) &&
		    (section->address != twin->address ||
		     section->header.sh_size != twin->header.sh_size))
			return "its code is laid out differently";
	}
	return NULL;
}

void sw_object_find_debug_file(struct sw_object *object)
{
	char *path = NULL;
	const char *fault;
	int fd;

	if (sw_elf_section(&object->file, ".debug_line") &&
	    sw_elf_section_of_type(&object->file, SHT_SYMTAB))
		return;
	fd = open_debug_file(object, &path);
	if (fd >= 0) {
		fault = sw_elf_open(&object->debug_file, fd);
		fault = fault ? fault : match_sections(&object->file, &object->debug_file);
		if (fault) {
			sw_object_warn(object, "the debug file %s is skipped: %s",
				       path ? path : "from debuginfod", fault);
			sw_elf_close(&object->debug_file);
		}
	}
	free(path);
}
