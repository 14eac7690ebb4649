/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rows from .sframe. */
#include "formats/sframe.h"
#include "translator/sources.h"

#include <stdlib.h>

#define SFRAME_SEGMENT 0x6474e554 /* PT_GNU_SFRAME, which older headers lack */

/* Returns null, or what is wrong; then none of the function's rows is kept. */
static const char *add_function(const struct sw_object *object, const struct sw_sframe *sframe,
				sw_u32 index, struct sw_pool *rules, struct sw_runs *runs)
{
	struct sw_sframe_function function;
	struct sw_sframe_rows rows;
	struct sw_rule rule;
	const char *fault;

	sw_sframe_function(sframe, index, &function);
	if (!sw_describes_code(object, function.start, function.size, &fault))
		return fault;
	for (sw_sframe_rows_init(&rows, sframe, &function); sw_sframe_next_row(&rows, &rule);)
		sw_add_rule_row(runs, rules, rows.start, &rule);
	if (rows.fault)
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

sw_rows sw_read_sframe(struct sw_object *object, struct sw_pool *rules)
{
	struct sw_contents contents = read_section(object);
	struct sw_runs runs = { 0 };
	struct sw_sframe sframe;
	const char *fault;

	if (!contents.bytes)
		return (sw_rows){ 0 };
	fault = sw_sframe_init(&sframe, object->file.cpu, contents.bytes, contents.size,
			       contents.address);
	if (fault) {
		sw_object_warn(object, ".sframe is skipped: %s", fault);
		sframe.function_count = 0;
	} else if (object->kind == SW_OBJECT_MODULE) {
		sframe.is_field_relative = true;
	}
	for (sw_u32 i = 0; i < sframe.function_count; i++) {
		fault = add_function(object, &sframe, i, rules, &runs);
		if (fault)
			sw_object_warn(object, ".sframe: function %u is skipped: %s", i, fault);
	}
	free(contents.bytes);
	return sw_runs_flatten(&runs);
}
