/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rows from .ARM.exidx and .ARM.extab. A module has a pair of them for each section of code. */
#include "formats/ehabi.h"
#include "translator/sources/sources.h"

#include <stdlib.h>

struct reader {
	struct sw_object *object;
	struct sw_interner *rules;
	struct sw_runs runs;
	SW_VECTOR(struct sw_contents) tables; /* the sections or segments read so far */
};

static const struct sw_elf_section *section_at(const struct sw_elf_file *file, sw_addr address)
{
	for (size_t i = 0; i < file->section_count; i++) {
		const struct sw_elf_section *section = &file->sections[i];

		if ((section->header.sh_flags & SHF_ALLOC) &&
		    section->header.sh_type != SHT_NOBITS &&
		    address - section->address < section->header.sh_size)
			return section;
	}
	return NULL;
}

/* Kernels give .ARM.extab other names, so it is found by address. */
static struct sw_contents tables_at(struct reader *reader, sw_addr address)
{
	const struct sw_object *object = reader->object;
	struct sw_contents contents = { 0 };

	for (size_t i = reader->tables.count; i--;)
		if (address - reader->tables.items[i].address < reader->tables.items[i].size)
			return reader->tables.items[i];
	sw_elf_read_section(&object->file, section_at(&object->file, address), &contents);
	for (size_t i = 0; !object->file.section_count && i < object->spans.count; i++)
		if (address - object->spans.items[i].address < object->spans.items[i].size)
			contents = sw_elf_read_address(&object->file,
						       object->spans.items[i].address, UINT32_MAX);
	if (!sw_object_spend(reader->object, contents.size) ||
	    address - contents.address >= contents.size) {
		free(contents.bytes);
		return (struct sw_contents){ 0 };
	}
	return *SW_PUSH(reader->tables) = contents;
}

/* Flattening the runs ends each entry where the next starts. */
static void add_entry(struct reader *reader, struct sw_ehabi *ehabi, size_t number)
{
	struct sw_ehabi_entry entry = sw_ehabi_entry(ehabi, number);
	const struct sw_elf_section *section = section_at(&reader->object->file, entry.start);
	sw_addr end = sw_object_code_end(reader->object, entry.start);
	struct sw_contents tables;
	struct sw_rule rule;
	const char *fault;

	if (!end)
		return;
	if (section && section->address + section->header.sh_size < end)
		end = section->address + section->header.sh_size;
	tables = entry.has_table ? tables_at(reader, entry.table) : (struct sw_contents){ 0 };
	ehabi->tables = tables.bytes;
	ehabi->tables_size = tables.size;
	ehabi->tables_address = tables.address;
	fault = sw_ehabi_rule(ehabi, &entry, &rule);
	if (fault)
		sw_object_warn(reader->object, ".ARM.exidx: the entry for 0x%llx is skipped: %s",
			       entry.start, fault);
	sw_add_rule_row(reader->object, &reader->runs, reader->rules, entry.start, &rule);
	sw_runs_keep(&reader->runs, end);
}

static void add_index(struct reader *reader, struct sw_contents index)
{
	struct sw_ehabi ehabi = { .index = index.bytes,
				  .index_size = index.size,
				  .index_address = index.address };

	/* Each entry searches all the sections for its table, so charge for that. */
	sw_object_spend(reader->object,
			(sw_u64)sw_ehabi_count(&ehabi) * reader->object->file.section_count);
	for (size_t i = 0; i < sw_ehabi_count(&ehabi) && !reader->object->refusal; i++)
		add_entry(reader, &ehabi, i);
	free(index.bytes);
}

sw_rows sw_read_exidx(struct sw_object *object, struct sw_interner *rules)
{
	const struct sw_elf_file *file = &object->file;
	struct reader reader = { .object = object, .rules = rules };
	GElf_Phdr segment;

	if (file->header.e_machine != EM_ARM)
		return (sw_rows){ 0 };
	if (!file->section_count && sw_elf_segment(file, PT_ARM_EXIDX, &segment))
		add_index(&reader, sw_elf_read_address(file, segment.p_vaddr, segment.p_filesz));
	for (size_t i = 0; i < file->section_count; i++) {
		const struct sw_elf_section *section = &file->sections[i];
		struct sw_contents index;
		const char *fault;

		if (section->header.sh_type != SHT_ARM_EXIDX || !section->header.sh_size)
			continue;
		fault = sw_elf_read_section(file, section, &index);
		if (fault)
			sw_object_warn(object, "%s is skipped: %s", section->name, fault);
		add_index(&reader, index);
	}
	for (size_t i = 0; i < reader.tables.count; i++)
		free(reader.tables.items[i].bytes);
	free(reader.tables.items);
	return sw_runs_flatten(&reader.runs);
}
