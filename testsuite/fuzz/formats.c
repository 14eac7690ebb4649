/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The readers of unwind data. The input is a reader's number, a CPU, flags, the addresses of two
 * sections, the size of the first, and both sections.
 */
#include "fuzz.h"

#include "formats/cfi.h"
#include "formats/ehabi.h"
#include "formats/orc.h"
#include "formats/sframe.h"
#include "runtime/unwind/cpu/machines.h"

#include <elf.h>
#include <stdbool.h>

/* A look-up reads its function from the start, so their number is kept small. */
#define MAX_LOOK_UPS 16
/* A few bytes of SFrame can describe 4 GiB of repeating code. */
#define MAX_ROWS 4096

enum flag { DEBUG_FRAME = 1, EXACT_SIZE = 2, FIELD_RELATIVE = 4 };

struct sections {
	const struct sw_cpu *cpu;
	unsigned flags;
	sw_addr index_address, address;
	struct input index, data;
};

static void read_fde(const struct sw_cfi_section *section, const struct sw_cfi_fde *fde)
{
	static struct sw_cfi_rows rows;
	struct sw_rule rule;
	sw_addr covered = 0;

	for (sw_cfi_rows_init(&rows, section, fde); sw_cfi_next_row(&rows, &rule);) {
		check_rule(section->cpu, &rule);
		assert(rows.size && rows.start == fde->start + covered);
		covered += rows.size;
	}
	assert(rows.fault || covered == fde->size);
}

static void read_cfi(const struct sections *in)
{
	const struct sw_cfi_section section = { .cpu = in->cpu,
						.bytes = in->data.bytes,
						.size = in->data.size,
						.address = in->address,
						.text_base = in->index_address,
						.data_base = in->index_address,
						.is_debug_frame = in->flags & DEBUG_FRAME,
						.size_is_exact = in->flags & EXACT_SIZE };
	struct sw_cfi_index index;
	bool has_index = !sw_cfi_index_init(&index, in->cpu, in->index.bytes, in->index.size,
					    in->index_address);
	unsigned look_ups = 0;
	struct sw_cfi_fde fde;
	struct sw_rule rule;

	for (sw_size offset = 0; sw_cfi_next_fde(&section, &offset, &fde);) {
		if (fde.fault)
			continue;
		read_fde(&section, &fde);
		if (look_ups++ >= MAX_LOOK_UPS)
			continue;
		sw_cfi_find_rule(&section, has_index ? &index : NULL, fde.start + fde.size - 1,
				 &rule);
		check_rule(in->cpu, &rule);
	}
}

static void read_sframe(const struct sections *in)
{
	struct sw_sframe sframe;
	struct sw_sframe_function function;
	struct sw_sframe_rows rows;
	struct sw_rule rule;
	unsigned row_count = 0;

	if (sw_sframe_init(&sframe, in->cpu, in->data.bytes, in->data.size, in->address))
		return;
	assert(sframe.size && sframe.size <= in->data.size);
	sframe.is_field_relative |= (in->flags & FIELD_RELATIVE) != 0;
	for (sw_u32 i = 0; i < sframe.function_count; i++) {
		sw_addr covered = 0;

		sw_sframe_function(&sframe, i, &function);
		sw_sframe_rows_init(&rows, &sframe, &function);
		for (; row_count < MAX_ROWS && sw_sframe_next_row(&rows, &rule); row_count++) {
			check_rule(in->cpu, &rule);
			assert(rows.size && rows.start == function.start + covered);
			covered += rows.size;
		}
		assert(rows.fault || row_count == MAX_ROWS || covered == function.size);
		if (i >= MAX_LOOK_UPS)
			continue;
		sw_sframe_find_rule(&sframe, function.start + function.size - 1, &rule);
		check_rule(in->cpu, &rule);
	}
}

static void read_ehabi(const struct sections *in)
{
	const struct sw_ehabi ehabi = { in->index.bytes, in->index.size, in->index_address,
					in->data.bytes,	 in->data.size,	 in->address };
	struct sw_rule rule;

	for (sw_size i = 0; i < sw_ehabi_count(&ehabi); i++) {
		struct sw_ehabi_entry entry = sw_ehabi_entry(&ehabi, i);

		if (sw_ehabi_rule(&ehabi, &entry, &rule))
			assert(rule.kind == SW_RULE_NONE);
		check_rule(sw_cpu_for_machine(EM_ARM), &rule);
		sw_ehabi_find_rule(&ehabi, entry.start - (i & 1), &rule);
		check_rule(sw_cpu_for_machine(EM_ARM), &rule);
	}
}

static void read_orc(const struct sections *in)
{
	const struct sw_orc_layout *layout =
		sw_orc_layout(in->index.bytes, in->index.size, in->data.bytes, in->data.size);
	struct sw_rule rule;

	if (!layout)
		layout = sw_orc_layout(NULL, 0, in->data.bytes, in->data.size);
	for (size_t at = 0; at + SW_ORC_ENTRY_SIZE <= in->data.size; at += SW_ORC_ENTRY_SIZE) {
		sw_orc_rule(layout, in->data.bytes + at, &rule);
		check_rule(sw_cpu_for_machine(EM_X86_64), &rule);
	}
}

void fuzz(struct input input)
{
	static void (*const readers[])(const struct sections *) = { read_cfi, read_sframe,
								    read_ehabi, read_orc };
	size_t reader = take_number(&input, 1) % SW_COUNT(readers);
	struct sections sections = { .cpu = take_cpu(&input) };

	sections.flags = (unsigned)take_number(&input, 1);
	sections.index_address = take_number(&input, 8);
	sections.address = take_number(&input, 8);
	sections.index = take_bytes(&input, take_number(&input, 2));
	sections.data = take_bytes(&input, input.size);
	readers[reader](&sections);
	drop(sections.index);
	drop(sections.data);
}
