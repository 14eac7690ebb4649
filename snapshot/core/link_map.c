/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/core/link_map.h"

#include "objfile/locate.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LINKS 4096

/* The words of struct link_map, and of struct r_debug. */
enum { LINK_BIAS, LINK_NAME, LINK_DYNAMIC, LINK_NEXT };
enum { DEBUG_VERSION, DEBUG_FIRST_LINK };

/* 0 if the core lacks it. */
static sw_addr word_at(const struct sw_core_file *core, sw_addr start, sw_addr index)
{
	sw_addr value;

	sw_core_word(core, start + index * core->cpu->word_size, &value);
	return value;
}

static Elf *open_below(const char *sysroot, const char *path)
{
	char *whole = sw_asprintf("%s%s", sysroot ? sysroot : "", path);
	Elf *elf = sw_map_elf(whole);

	free(whole);
	return elf;
}

static void add_segments(struct sw_core_file *core, Elf *elf, const char *path, sw_addr bias)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		sw_addr start = bias + segment.p_vaddr, skipped = start % SW_CORE_PAGE_SIZE;

		if (segment.p_type == PT_LOAD && segment.p_offset >= skipped)
			sw_core_add_mapping(core, start - skipped, start + segment.p_filesz,
					    segment.p_offset - skipped, path);
	}
}

/* Of a file that is missing only the start is known, which is enough to report it. */
static void add_library(struct sw_core_file *core, sw_addr link, const char *sysroot)
{
	const char *path = sw_core_path(core, word_at(core, link, LINK_NAME));
	sw_addr bias = word_at(core, link, LINK_BIAS);
	const struct sw_core_segment *first = sw_core_segment_at(core, bias);
	Elf *elf;

	if (!path || !strchr(path, '/'))
		return;
	elf = open_below(sysroot, path);
	if (elf)
		add_segments(core, elf, path, bias);
	else if (first)
		sw_core_add_mapping(core, bias, first->range.start + first->range.size, 0, path);
	elf_end(elf);
}

/* The list is found through the executable's dynamic section. 0 if there is none. */
static sw_addr first_link(const struct sw_core_file *core, Elf *executable)
{
	sw_addr dynamic = 0;
	GElf_Phdr segment;
	GElf_Ehdr header;

	if (!gelf_getehdr(executable, &header))
		return 0;
	for (int i = 0; gelf_getphdr(executable, i, &segment); i++)
		if (segment.p_type == PT_DYNAMIC)
			dynamic = core->entry - header.e_entry + segment.p_vaddr;
	for (sw_addr i = 0; word_at(core, dynamic, i) != DT_NULL; i += 2)
		if (word_at(core, dynamic, i) == DT_DEBUG)
			return word_at(core, word_at(core, dynamic, i + 1), DEBUG_FIRST_LINK);
	return 0;
}

void sw_core_map_from_link_map(struct sw_core_file *core, const char *executable,
			       const char *sysroot)
{
	const char *path = executable ? executable : sw_core_path(core, core->executable_name);
	Elf *elf = path ? open_below(executable ? NULL : sysroot, path) : NULL;
	sw_addr link = first_link(core, elf);
	GElf_Ehdr header;

	if (gelf_getehdr(elf, &header))
		add_segments(core, elf, path, core->entry - header.e_entry);
	elf_end(elf);
	for (unsigned i = 0; link && i < MAX_LINKS; i++, link = word_at(core, link, LINK_NEXT))
		add_library(core, link, sysroot);
	sw_core_sort_mappings(core);
}

const char *sw_core_executable_name(struct sw_core_file *core)
{
	return sw_core_path(core, core->executable_name);
}

const char *sw_core_library_name(struct sw_core_file *core, Elf *executable,
				 const char *listed_path)
{
	sw_addr link = first_link(core, executable);

	for (unsigned i = 0; link && i < MAX_LINKS; i++, link = word_at(core, link, LINK_NEXT)) {
		const struct sw_core_mapping *mapping =
			sw_core_mapping_at(core, word_at(core, link, LINK_DYNAMIC));

		if (mapping && !strcmp(mapping->path, listed_path))
			return sw_core_path(core, word_at(core, link, LINK_NAME));
	}
	return NULL;
}
