/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* SFrame's header and its index of functions. */
#include "sframe.h"
#include "../runtime/unwind/cpu/aarch64/descriptor.h"
#include "../runtime/unwind/cpu/x86/descriptor.h"

#define SW_SFRAME_MAGIC 0xdee2
#define SW_SFRAME_V1_PERIOD 16 /* version 1 stores none: only the x86_64 PLT repeats */

enum { SW_SFRAME_SORTED = 1, SW_SFRAME_FIELD_RELATIVE = 4, SW_SFRAME_KNOWN_FLAGS = 7 };
enum { SW_SFRAME_ABI_AARCH64 = 2, SW_SFRAME_ABI_X86_64 = 3 };
enum { SW_SFRAME_ADDRESS_SIZE = 0x0f, SW_SFRAME_REPEATS = 0x10, SW_SFRAME_SIGNAL = 0x80 };
enum { SW_SFRAME_TYPE = 0x1f };

static unsigned sw_sframe_entry_size(const struct sw_sframe *sframe)
{
	static const sw_u8 sizes[SW_SFRAME_LAST_VERSION + 1] = { 0, 17, 20, 16 };

	return sizes[sframe->version];
}

static sw_bool sw_sframe_is_for(const struct sw_cpu *cpu, unsigned abi)
{
	return (abi == SW_SFRAME_ABI_X86_64 && cpu->elf_machine == SW_MACHINE_X86_64) ||
	       (abi == SW_SFRAME_ABI_AARCH64 && cpu->elf_machine == SW_MACHINE_AARCH64);
}

/* Reads the rest of the header, which says where the two parts behind it are. */
static sw_bool sw_sframe_find_parts(struct sw_sframe *sframe, struct sw_cursor *header,
				    const sw_u8 *bytes)
{
	unsigned auxiliary_size = sw_cursor_u8(header);
	struct sw_cursor functions, rows;
	sw_u32 functions_offset, rows_offset;

	sframe->function_count = sw_cursor_u32(header);
	sw_cursor_u32(header); /* the number of rows */
	sframe->rows_size = sw_cursor_u32(header);
	functions_offset = sw_cursor_u32(header);
	rows_offset = sw_cursor_u32(header);
	sw_cursor_skip(header, auxiliary_size);

	functions = rows = *header;
	sw_cursor_skip(&functions, functions_offset);
	functions = sw_cursor_take(&functions,
				   (sw_u64)sframe->function_count * sw_sframe_entry_size(sframe));
	sw_cursor_skip(&rows, rows_offset);
	rows = sw_cursor_take(&rows, sframe->rows_size);
	sframe->functions = functions.next;
	sframe->functions_address = sframe->address + (sw_addr)(functions.next - bytes);
	sframe->rows = rows.next;
	sframe->size = (sw_size)((rows.end > functions.end ? rows.end : functions.end) - bytes);
	return !functions.failed && !rows.failed;
}

SW_API const char *sw_sframe_init(struct sw_sframe *sframe, const struct sw_cpu *cpu,
				  const void *bytes, sw_size size, sw_addr address)
{
	struct sw_cursor header = sw_cursor_over(bytes, size);
	unsigned flags;

	*sframe = (struct sw_sframe){ .cpu = cpu, .address = address };
	if (sw_cursor_u16(&header) != SW_SFRAME_MAGIC)
		return "not little-endian SFrame data";
	sframe->version = sw_cursor_u8(&header);
	if (!sframe->version || sframe->version > SW_SFRAME_LAST_VERSION)
		return "unknown SFrame version";
	flags = sw_cursor_u8(&header);
	if (flags & ~(unsigned)SW_SFRAME_KNOWN_FLAGS)
		return "unknown SFrame flags";
	if (!sw_sframe_is_for(cpu, sw_cursor_u8(&header)))
		return "SFrame data for another CPU";
	sframe->is_sorted = flags & SW_SFRAME_SORTED;
	sframe->is_field_relative = flags & SW_SFRAME_FIELD_RELATIVE;
	sframe->fixed_fp_offset = (sw_s8)sw_cursor_u8(&header);
	sframe->fixed_return_offset = (sw_s8)sw_cursor_u8(&header);
	if (sw_sframe_find_parts(sframe, &header, bytes))
		return SW_NULL;
	sframe->function_count = 0;
	return "truncated SFrame data";
}

/* Reads the start and the size of a function, and returns the rest of its entry. */
SW_INLINE struct sw_cursor sw_sframe_read_range(const struct sw_sframe *sframe, sw_u32 index,
						struct sw_sframe_function *function)
{
	sw_size size = sw_sframe_entry_size(sframe), offset = index * size;
	struct sw_cursor entry = sw_cursor_over(sframe->functions + offset, size);
	sw_addr base =
		sframe->is_field_relative ? sframe->functions_address + offset : sframe->address;

	function->start = base + (sw_addr)sw_cursor_signed(&entry, sframe->version < 3 ? 4 : 8);
	function->size = sw_cursor_u32(&entry);
	return entry;
}

SW_API void sw_sframe_function(const struct sw_sframe *sframe, sw_u32 index,
			       struct sw_sframe_function *function)
{
	struct sw_cursor entry = sw_sframe_read_range(sframe, index, function);
	struct sw_cursor rows =
		sw_cursor_at(sframe->rows, sframe->rows_size, sw_cursor_u32(&entry));
	/* Version 3 moved the remaining fields in front of the rows. */
	sw_bool is_split = sframe->version >= 3;
	struct sw_cursor *fields = is_split ? &rows : &entry;
	unsigned info, period;

	function->row_count = (sw_u32)sw_cursor_unsigned(fields, is_split ? 2 : 4);
	info = sw_cursor_u8(fields);
	function->type = is_split ? sw_cursor_u8(fields) & SW_SFRAME_TYPE : 0;
	period = sframe->version == 1 ? SW_SFRAME_V1_PERIOD : sw_cursor_u8(fields);
	function->period = info & SW_SFRAME_REPEATS ? (sw_u8)period : 0;
	function->is_signal_frame = is_split && (info & SW_SFRAME_SIGNAL);
	function->address_size = (sw_u8)(1U << (info & 3));
	if ((info & SW_SFRAME_ADDRESS_SIZE) > 2 || ((info & SW_SFRAME_REPEATS) && !period) ||
	    function->start + function->size < function->start)
		sw_cursor_fail(&rows);
	function->rows = rows;
}

/* The number of leading entries among which the one for pc must be. */
static sw_u32 sw_sframe_candidates(const struct sw_sframe *sframe, sw_addr pc,
				   struct sw_sframe_function *scratch)
{
	sw_u32 low = 0, high = sframe->function_count;

	while (sframe->is_sorted && low < high) {
		sw_u32 middle = low + (high - low) / 2;

		sw_sframe_read_range(sframe, middle, scratch);
		if (scratch->start <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	return high;
}

static sw_bool sw_sframe_find_function(const struct sw_sframe *sframe, sw_addr pc,
				       struct sw_sframe_function *function)
{
	for (sw_u32 index = sw_sframe_candidates(sframe, pc, function); index--;) {
		sw_sframe_read_range(sframe, index, function);
		if (pc - function->start < function->size) {
			sw_sframe_function(sframe, index, function);
			return 1;
		}
		/* An empty function may share its address with a real one. */
		if (sframe->is_sorted && function->size)
			break;
	}
	return 0;
}

SW_API void sw_sframe_find_rule(const struct sw_sframe *sframe, sw_addr pc, struct sw_rule *rule)
{
	struct sw_sframe_function function;
	struct sw_sframe_rows rows;

	if (sw_sframe_find_function(sframe, pc, &function)) {
		sw_sframe_rows_init(&rows, sframe, &function);
		while (sw_sframe_next_row(&rows, rule))
			if (pc - rows.start < rows.size)
				return;
	}
	sw_rule_init(rule, SW_RULE_NONE);
}
