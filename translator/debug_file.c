/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds an object's separate debug file, in the places where elfutils looks. libdwfl's own search
 * is not used: it runs only as part of loading all the DWARF, which can take seconds.
 */
#include "translator/object.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEFAULT_PATH ":.debug:/usr/lib/debug"

struct search {
	struct sw_object *object;
	struct stat self;
	const sw_u8 *id;
	ssize_t id_size;
	const char *link;
	GElf_Word checksum;
	char *folder; /* the object's */
	const char *base_name;
};

static bool has_checksum(int fd, GElf_Word expected)
{
	unsigned char piece[16384];
	uLong checksum = 0;
	ssize_t size;

	for (off_t done = 0; (size = pread(fd, piece, sizeof(piece), done)) > 0; done += size)
		checksum = crc32(checksum, piece, (uInt)size);
	return checksum == expected;
}

static bool is_same_build(const struct search *search, const struct sw_elf_file *debug)
{
	const void *id;

	if (search->id_size <= 0)
		return has_checksum(debug->fd, search->checksum);
	return dwelf_elf_gnu_build_id(debug->elf, &id) == search->id_size &&
	       !memcmp(id, search->id, (size_t)search->id_size);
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
		const struct sw_elf_section *twin = NULL;

		if (section->header.sh_flags & SHF_ALLOC)
			twin = next_allocated(file, &next, section->name);
		if (twin && file->header.e_type == ET_REL)
			section->address = twin->address;
		if (twin && (section->header.sh_flags & SHF_EXECINSTR) &&
		    (section->address != twin->address ||
		     section->header.sh_size != twin->header.sh_size))
			return "its code is laid out differently";
	}
	return NULL;
}

/* Frees the path. A file that was only guessed at may be anything, and is passed over quietly. */
static bool try_path(const struct search *search, char *path, bool is_guess)
{
	struct sw_object *object = search->object;
	struct stat status;
	bool is_other =
		!stat(path, &status) && S_ISREG(status.st_mode) &&
		(status.st_dev != search->self.st_dev || status.st_ino != search->self.st_ino);
	int fd = is_other ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
	const char *fault = fd < 0 ? NULL : sw_elf_open(&object->debug_file, fd);

	if (object->debug_file.elf)
		fault = is_same_build(search, &object->debug_file)
				? match_sections(&object->file, &object->debug_file)
				: "it is from another build";
	if (fault && !is_guess)
		sw_object_warn(object, "the debug file %s is skipped: %s", path, fault);
	if (fault)
		sw_elf_close(&object->debug_file);
	free(path);
	return object->debug_file.elf;
}

static bool try_build_id(const struct search *search, const char *root)
{
	char hex[2 * SW_MAX_ID_SIZE + 1];

	if (*root != '/' || search->id_size < 2 || search->id_size > SW_MAX_ID_SIZE)
		return false;
	for (ssize_t i = 0; i < search->id_size; i++)
		snprintf(hex + 2 * i, 3, "%02x", search->id[i]);
	return try_path(search, sw_asprintf("%s/.build-id/%.2s/%s.debug", root, hex, hex + 2),
			false);
}

static bool try_folder(const struct search *search, const char *top, const char *below)
{
	const char *name = search->base_name, *slash = *below && *below != '/' ? "/" : "";

	if (search->link)
		return try_path(search, sw_asprintf("%s%s%s/%s", top, slash, below, search->link),
				!strcmp(search->link, name));
	return try_path(search, sw_asprintf("%s%s%s/%s.debug", top, slash, below, name), true) ||
	       (*below &&
		try_path(search, sw_asprintf("%s%s%s/%s", top, slash, below, name), true));
}

/* A relative entry counts from the object's folder; an absolute one mirrors any tail of it. */
static bool try_name(const struct search *search, const char *entry)
{
	if (*entry != '/')
		return try_folder(search, search->folder, entry);
	for (const char *tail = search->folder; *tail; tail = strchrnul(tail + 1, '/'))
		if (try_folder(search, entry, tail))
			return true;
	return try_folder(search, entry, ".");
}

static bool try_each_entry(const struct search *search,
			   bool (*try)(const struct search *search, const char *entry))
{
	const char *given = search->object->options->debug_path;
	char *path = sw_asprintf("%s", given ? given : DEFAULT_PATH), *rest = path, *entry;
	bool found = false;

	/* In elfutils a sign turns the checksum on or off. Here it is always on. */
	while (!found && (entry = strsep(&rest, ":")))
		found = try(search, entry + strspn(entry, "+-"));
	free(path);
	return found;
}

void sw_object_find_debug_file(struct sw_object *object)
{
	const struct sw_elf_file *file = &object->file;
	struct search search = { .object = object };
	const void *id = NULL;
	char *slash;

	if (sw_elf_section(file, ".debug_line") && sw_elf_section_of_type(file, SHT_SYMTAB))
		return;
	search.id_size = dwelf_elf_gnu_build_id(file->elf, &id);
	search.id = id;
	search.link = dwelf_elf_gnu_debuglink(file->elf, &search.checksum);
	/* With neither, nothing could show that a file belongs to the object. */
	if (search.id_size <= 0 && !search.link)
		return;
	if (stat(object->name, &search.self) != 0)
		search.self.st_ino = 0;
	if (try_each_entry(&search, try_build_id))
		return;
	search.folder = realpath(object->name, NULL);
	if (!search.folder)
		search.folder = sw_asprintf("%s", object->name);
	slash = strrchr(search.folder, '/');
	if (slash) {
		*slash = '\0';
		search.base_name = slash + 1;
		try_each_entry(&search, try_name);
	}
	free(search.folder);
}
