/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Looks in the places where elfutils looks. libdwfl's own search is not used: it runs only as part
 * of loading all the DWARF, which can take seconds.
 */
#include "objfile/debug_file.h"
#include "util/memory.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define DEFAULT_FOLDERS ":.debug:" SW_DEBUG_FOLDER
#define DELETED " (deleted)"

struct search {
	const struct sw_debug_request *request;
	struct sw_elf_file *debug;
	char *found;
	struct stat self;
	char *build_id;
	const char *link;
	GElf_Word checksum;
	char *folder; /* the object's */
	const char *base_name;
	bool is_quiet;
};

char *sw_hex(const void *bytes, size_t size)
{
	char *text = sw_calloc(2 * size + 1, 1);

	for (size_t i = 0; i < size; i++)
		sprintf(text + 2 * i, "%02x", ((const unsigned char *)bytes)[i]);
	return text;
}

char *sw_build_id_of(Elf *elf)
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return size > 0 ? sw_hex(bytes, (size_t)size) : NULL;
}

char *sw_build_id_path(const char *folder, const char *build_id, bool debug)
{
	return sw_asprintf("%s/.build-id/%.2s/%s%s", folder, build_id, build_id + 2,
			   debug ? ".debug" : "");
}

/* A relative sysroot is made absolute, or it would count from the object's folder. */
char *sw_debug_folders(const char *sysroot)
{
	if (!sysroot)
		return sw_asprintf(DEFAULT_FOLDERS);
	return sw_asprintf(":.debug:%s%s" SW_DEBUG_FOLDER ":" SW_DEBUG_FOLDER,
			   *sysroot && *sysroot != '/' ? "/proc/self/cwd/" : "", sysroot);
}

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
	char *build_id;
	bool is_same;

	if (!search->build_id)
		return has_checksum(debug->fd, search->checksum);
	build_id = sw_build_id_of(debug->elf);
	is_same = build_id && !strcmp(build_id, search->build_id);
	free(build_id);
	return is_same;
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

/*
 * Takes over `path`. A mismatch is reported only if the object named the file, and not for a
 * guessed name.
 */
static bool try_path(struct search *search, char *path, bool is_guess)
{
	const struct sw_debug_request *request = search->request;
	struct stat status;
	const char *fault = NULL;

	errno = 0;
	if (!stat(path, &status) && S_ISREG(status.st_mode) &&
	    (status.st_dev != search->self.st_dev || status.st_ino != search->self.st_ino)) {
		int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

		fault = fd < 0 ? strerror(errno) : sw_elf_open(search->debug, fd);
	} else if (errno == EACCES) {
		fault = "its folder may not be searched";
	}
	if (search->debug->elf)
		fault = is_same_build(search, search->debug)
				? match_sections(request->file, search->debug)
				: "it is from another build";
	if (fault && request->skipped && !is_guess && !search->is_quiet)
		request->skipped(request->context, path, fault);
	if (fault)
		sw_elf_close(search->debug);
	if (search->debug->elf)
		search->found = path;
	else
		free(path);
	return search->found;
}

static bool try_build_id(struct search *search, const char *entry)
{
	return *entry == '/' &&
	       try_path(search, sw_build_id_path(entry, search->build_id, true), false);
}

static bool try_folder(struct search *search, const char *top, const char *below)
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
static bool try_name(struct search *search, const char *entry)
{
	if (*entry != '/')
		return try_folder(search, search->folder, entry);
	for (const char *tail = search->folder; *tail; tail = strchrnul(tail + 1, '/'))
		if (try_folder(search, entry, tail))
			return true;
	return try_folder(search, entry, ".");
}

static void try_each_entry(struct search *search,
			   bool (*try)(struct search *search, const char *entry))
{
	const char *given = search->request->folders;
	char *path = sw_asprintf("%s", given ? given : DEFAULT_FOLDERS), *rest = path, *entry;

	/* In elfutils a sign turns the checksum on or off. Here it is always on. */
	while (!search->found && (entry = strsep(&rest, ":")))
		try(search, entry + strspn(entry, "+-"));
	free(path);
}

static void try_names_from(struct search *search, const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return;
	search->folder = sw_asprintf("%.*s", (int)(slash - path), path);
	search->base_name = slash + 1;
	try_each_entry(search, try_name);
	free(search->folder);
}

/* A link in /proc to a deleted file still says where that was, and its debug file may be there. */
static char *resolve(const char *path)
{
	char *real = realpath(path, NULL), target[PATH_MAX];
	const ssize_t length =
		real ? -1 : readlink(path, target, sizeof(target)) - (ssize_t)strlen(DELETED);

	if (length > 0 && !memcmp(target + length, DELETED, strlen(DELETED)))
		return sw_asprintf("%.*s", (int)length, target);
	return real;
}

/*
 * Tries the resolved path, and then the path as given, which differs for a link such as
 * /proc/PID/root. The second try may meet the same files, so it gives no warnings.
 */
static void try_names(struct search *search)
{
	const char *given = search->request->path;
	char *real = resolve(given);

	if (real)
		try_names_from(search, real);
	search->is_quiet = real;
	if (!real || strcmp(real, given) != 0)
		try_names_from(search, given);
	free(real);
}

char *sw_find_debug_file(const struct sw_debug_request *request, struct sw_elf_file *debug)
{
	const struct sw_elf_file *file = request->file;
	struct search search = { .request = request, .debug = debug };

	*debug = (struct sw_elf_file){ 0 };
	if (sw_elf_section(file, ".debug_line") && sw_elf_section_of_type(file, SHT_SYMTAB))
		return NULL;
	search.build_id = sw_build_id_of(file->elf);
	search.link = dwelf_elf_gnu_debuglink(file->elf, &search.checksum);
	if (stat(request->path, &search.self) != 0)
		search.self.st_ino = 0;
	if (search.build_id)
		try_each_entry(&search, try_build_id);
	/* With neither, nothing could show that a file belongs to the object. */
	if (!search.found && (search.build_id || search.link))
		try_names(&search);
	free(search.build_id);
	return search.found;
}
