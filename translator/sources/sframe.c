/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rows from .sframe. */
#include "formats/sframe.h"
#include "translator/sources/sources.h"

#include <stdlib.h>

#define SFRAME_SEGMENT 0x6474e554 /* PT_GNU_SFRAME, which older headers lack */

/* Returns null, or what is wrong; then none of the function's rows is kept. */
static const char *add_function(struct sw_object *object, const struct sw_sframe *sframe,
				sw_u32 index, struct sw_interner *rules, struct sw_runs *runs)
{
	struct sw_sframe_function function;
	struct sw_sframe_rows rows;
	struct sw_rule rule;
	const char *fault;
	size_t handled;

	sw_sframe_function(sframe, index, &function);
	if (!sw_describes_code(object, function.start, function.size, &fault))
		return fault;
	for (sw_sframe_rows_init(&rows, sframe, &function); sw_sframe_next_row(&rows, &rule);)
		if (!sw_add_rule_row(object, runs, rules, rows.start, &rule))
			break;
	/* Functions may share their rows, and rows may repeat. */
	handled = rows.index + runs->rows.count - runs->open;
	if (!sw_object_spend(object, handled * sizeof(struct sw_row)) || rows.fault)
		sw_runs_drop(runs);
	else
		sw_runs_keep(runs, function.start + function.size);
	return rows.fault;
}

static struct sw_contents read_section(struct sw_object *object)
{
	GElf_Phdr segment;

	if (!object->file.section_count && sw_elf_segment(&object->file, SFRAME_SEGMENT, &segment))
		return sw_elf_read_address(&object->file, segment.p_vaddr, segment.p_filesz);
	return sw_object_read(object, ".sframe");
}

/* Returns the size of the part at `offset`, or 0 if it cannot be used. */
static size_t add_part(struct sw_object *object, struct sw_contents contents, size_t offset,
		       struct sw_interner *rules, struct sw_runs *runs)
{
	struct sw_sframe sframe;
	GElf_Phdr segment;
	const char *fault =
		sw_sframe_init(&sframe, object->file.cpu, (const sw_u8 *)contents.bytes + offset,
			       contents.size - offset, contents.address + offset);

	if (fault) {
		sw_object_warn(object, "%s.sframe is skipped: %s", offset ? "the rest of " : "",
			       fault);
		return 0;
	}
	if (object->kind == SW_OBJECT_MODULE ||
	    (!sframe.is_sorted && !sw_elf_segment(&object->file, SFRAME_SEGMENT, &segment)))
		sframe.is_field_relative = true;
	for (sw_u32 i = 0; i < sframe.function_count && !object->refusal; i++) {
		fault = add_function(object, &sframe, i, rules, runs);
		if (fault)
			sw_object_warn(object, ".sframe: function %u is skipped: %s", i, fault);
	}
	return sframe.size;
}

/* A linker that does not know SFrame joins the assembler's sections as they are, with padding. */
sw_rows sw_read_sframe(struct sw_object *object, struct sw_interner *rules)
{
	struct sw_contents contents = read_section(object);
	struct sw_runs runs = { 0 };

	if (!contents.bytes)
		return (sw_rows){ 0 };
	for (size_t offset = 0, size = 1; size && offset < contents.size; offset += size) {
		bool is_padding = offset && !((const sw_u8 *)contents.bytes)[offset];

		size = is_padding ? 1 : add_part(object, contents, offset, rules, &runs);
	}
	free(contents.bytes);
	return sw_runs_flatten(&runs);
}
