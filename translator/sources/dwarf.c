/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rows from .eh_frame and .debug_frame. */
#include "formats/cfi.h"
#include "translator/discarded.h"
#include "translator/sources/sources.h"

#include <stdlib.h>

/* Searching past a damaged entry can reread bytes, so the number of searches is bounded. */
#define MAX_SEARCHES 100

struct reader {
	struct sw_object *object;
	struct sw_interner *rules;
	struct sw_cfi_section section;
	struct sw_discard_filter discarded;
	struct sw_runs runs;
	struct sw_cfi_rows rows;
};

/* Returns null, or what is wrong; then none of the FDE's rows is kept. */
static const char *add_fde(struct reader *reader, const struct sw_cfi_fde *fde)
{
	struct sw_rule rule;
	const char *fault;

	if (sw_is_discarded_fde(&reader->discarded, fde->start, fde->size))
		return NULL;
	if (!sw_describes_code(reader->object, fde->start, fde->size, &fault))
		return fault;
	sw_range_index_add(&reader->object->fdes, fde->start, fde->start + fde->size, 0, 0);
	sw_cfi_rows_init(&reader->rows, &reader->section, fde);
	while (sw_cfi_next_row(&reader->rows, &rule))
		if (!sw_add_rule_row(reader->object, &reader->runs, reader->rules,
				     reader->rows.start, &rule))
			break;
	if (reader->rows.fault || reader->object->refusal)
		sw_runs_drop(&reader->runs);
	else
		sw_runs_keep(&reader->runs, fde->start + fde->size);
	return reader->rows.fault;
}

/* Whether a sound FDE for some of the object's code starts here. Random bytes hardly ever pass. */
static bool starts_fde(const struct reader *reader, size_t offset)
{
	struct sw_cfi_section section = reader->section;
	struct sw_cursor rest = sw_cursor_at(section.bytes, section.size, offset);
	struct sw_cfi_fde fde;
	unsigned offset_size;
	const char *fault;

	sw_cursor_dwarf_unit(&rest, &offset_size);
	/*
	 * Cut the section after this entry, so that the reader cannot scan on and the search stays
	 * linear.
	 */
	section.size -= sw_cursor_left(&rest);
	return !rest.failed && sw_cfi_next_fde(&section, &offset, &fde) && !fde.fault && fde.size &&
	       sw_describes_code(reader->object, fde.start, fde.size, &fault);
}

/* The length of a damaged entry may be what is wrong with it, so the next one is searched for. */
static size_t find_next_fde(const struct reader *reader, size_t damaged)
{
	size_t offset = damaged + 1;

	while (offset < reader->section.size && !starts_fde(reader, offset))
		offset++;
	return offset;
}

static sw_rows read_section(struct sw_object *object, struct sw_interner *rules, const char *name,
			    struct sw_contents contents, struct sw_cfi_section section)
{
	const struct sw_elf_section *text = sw_elf_section(&object->file, ".text");
	const struct sw_elf_section *got = sw_elf_section(&object->file, ".got.plt");
	struct reader reader = { .object = object, .rules = rules, .section = section };
	struct sw_cfi_fde fde;
	unsigned searches = 0;

	reader.discarded.object = object;
	reader.section.cpu = object->file.cpu;
	reader.section.bytes = contents.bytes;
	reader.section.size = contents.size;
	reader.section.address = contents.address;
	reader.section.text_base = text ? text->address : 0;
	reader.section.data_base = got ? got->address : 0;
	for (size_t offset = 0;
	     !object->refusal && sw_cfi_next_fde(&reader.section, &offset, &fde);) {
		const char *fault = fde.fault ? fde.fault : add_fde(&reader, &fde);

		if (!fault)
			continue;
		sw_object_warn(object, "%s: the FDE at offset 0x%zx is skipped: %s", name,
			       fde.offset, fault);
		if (searches++ < MAX_SEARCHES)
			offset = find_next_fde(&reader, fde.offset);
	}
	sw_discard_filter_deinit(&reader.discarded);
	free(contents.bytes);
	return sw_runs_flatten(&reader.runs);
}

/* Without section headers, only the index tells where .eh_frame starts. */
static struct sw_contents read_through_index(struct sw_object *object)
{
	struct sw_contents contents = { 0 }, header;
	struct sw_cfi_index index;
	GElf_Phdr segment;
	const char *fault;

	if (!sw_elf_segment(&object->file, PT_GNU_EH_FRAME, &segment) || !segment.p_filesz ||
	    sw_lacks_code(object->file.elf))
		return contents;
	header = sw_elf_read_address(&object->file, segment.p_vaddr, segment.p_filesz);
	fault = sw_cfi_index_init(&index, object->file.cpu, header.bytes, header.size,
				  header.address);
	if (fault)
		sw_object_warn(object, "%s", fault);
	else
		contents = sw_elf_read_address(&object->file, index.eh_frame_address, UINT32_MAX);
	free(header.bytes);
	return contents;
}

sw_rows sw_read_eh_frame(struct sw_object *object, struct sw_interner *rules)
{
	const char *name = ".eh_frame";
	bool has_section = sw_elf_section(&object->file, name);

	return read_section(object, rules, name,
			    has_section ? sw_object_read(object, name) : read_through_index(object),
			    (struct sw_cfi_section){ .size_is_exact = has_section });
}

sw_rows sw_read_debug_frame(struct sw_object *object, struct sw_interner *rules)
{
	const char *name = ".debug_frame";

	return read_section(
		object, rules, name, sw_object_read(object, name),
		(struct sw_cfi_section){ .is_debug_frame = true, .size_is_exact = true });
}
