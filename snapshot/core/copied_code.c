/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/core/copied_code.h"

#include "objfile/jit_names.h"
#include "objfile/locate.h"

#include <string.h>

/* The file that some segment is still mapped from, or null. Data is the last to be moved. */
static const char *file_of(const struct sw_core_file *core, Elf *headers, sw_addr bias)
{
	const char *path = NULL;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(headers, i, &segment); i++) {
		sw_addr start = bias + segment.p_vaddr;
		const struct sw_core_mapping *mapping = sw_core_mapping_at(core, start);

		if (segment.p_type == PT_LOAD && mapping && !sw_is_anonymous_path(mapping->path) &&
		    mapping->file_offset + (start - mapping->range.start) == segment.p_offset)
			path = mapping->path;
	}
	return path;
}

/* Huge pages may also come from a file in hugetlbfs, which is deleted at once. */
static bool may_be_copy(const struct sw_core_file *core, const struct sw_core_segment *segment,
			const char *path)
{
	const struct sw_core_mapping *listed = sw_core_mapping_at(core, segment->range.start);

	return (segment->flags & PF_X) && segment->held &&
	       (!listed || (sw_is_deleted_path(listed->path) && strcmp(listed->path, path) != 0));
}

static void add_copies(struct sw_core_file *core, const GElf_Phdr *code, sw_addr bias,
		       const char *path)
{
	sw_addr base = bias + code->p_vaddr - code->p_offset;
	sw_addr low = (bias + code->p_vaddr) & -(sw_addr)SW_CORE_PAGE_SIZE;
	sw_addr high = bias + code->p_vaddr + code->p_filesz;

	for (size_t i = 0; i < core->segments.count; i++) {
		const struct sw_core_segment *segment = &core->segments.items[i];
		sw_addr start = segment->range.start, end = start + segment->range.size;

		start = start > low ? start : low;
		end = end < high ? end : high;
		if (start < end && may_be_copy(core, segment, path))
			sw_core_add_mapping(core, start, end, start - base, path)->is_copy = true;
	}
}

static void map_object(struct sw_core_file *core, Elf *headers, sw_addr start)
{
	sw_addr bias = sw_load_bias(headers, start);
	const char *path = file_of(core, headers, bias);
	GElf_Phdr segment;

	/* Each copy is one of the core's segments, so only a damaged core could have more. */
	for (int i = 0; path && gelf_getphdr(headers, i, &segment); i++)
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    core->mappings.count < core->mapping_index.count + core->segments.count)
			add_copies(core, &segment, bias, path);
}

void sw_core_map_copied_code(struct sw_core_file *core)
{
	for (size_t i = 0; i < core->segments.count; i++) {
		sw_addr start = core->segments.items[i].range.start;
		_Alignas(sw_addr) char page[SW_CORE_PAGE_SIZE];
		Elf *headers;

		if (sw_core_read(core, start, page, SELFMAG) < SELFMAG ||
		    memcmp(page, ELFMAG, SELFMAG) != 0)
			continue;
		headers = elf_memory(page, sw_core_read(core, start, page, sizeof(page)));
		map_object(core, headers, start);
		elf_end(headers);
	}
	sw_core_sort_mappings(core);
}
