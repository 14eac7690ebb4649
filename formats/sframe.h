/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads SFrame, versions 1 to 3, for x86_64 and aarch64. It is a compact alternative to DWARF CFI:
 * an index of functions, each with rows that locate only the CFA, the frame pointer and the return
 * address.
 *
 * Nothing here allocates, locks or reads outside the bytes that it is given. Addresses are as
 * linked or as loaded, whichever the section's address is.
 */
#ifndef SW_FORMATS_SFRAME_H
#define SW_FORMATS_SFRAME_H

#include "../runtime/unwind/cpu/cpu.h"
#include "cursor.h"

#define SW_SFRAME_LAST_VERSION 3

struct sw_sframe {
	const struct sw_cpu *cpu;
	const sw_u8 *functions;
	const sw_u8 *rows;
	sw_addr address;
	sw_addr functions_address;
	sw_size size; /* up to the last byte that the header accounts for */
	sw_u32 function_count;
	sw_u32 rows_size;
	sw_u8 version; /* 0 if the bytes are not SFrame at all */
	sw_s8 fixed_fp_offset;
	sw_s8 fixed_return_offset;
	sw_bool is_sorted;
	/*
	 * A function's start counts from its own field, not from the section. The assembler always
	 * writes it so, whatever the header says: set this for a section that no linker rewrote.
	 */
	sw_bool is_field_relative;
};

/* Reads the header; `size` may be a bound. Returns null, or why the section cannot be used. */
SW_API const char *sw_sframe_init(struct sw_sframe *sframe, const struct sw_cpu *cpu,
				  const void *bytes, sw_size size, sw_addr address);

struct sw_sframe_function {
	sw_addr start;
	sw_u32 size;
	sw_u32 row_count;
	struct sw_cursor rows; /* has failed if the entry is damaged */
	sw_u8 address_size;
	sw_u8 period; /* of code that repeats, as a PLT does; else 0 */
	sw_u8 type;
	sw_bool is_signal_frame;
};

/* `index` must be below function_count. */
SW_API void sw_sframe_function(const struct sw_sframe *sframe, sw_u32 index,
			       struct sw_sframe_function *function);

/*
 * The rule at pc, which the caller has already moved back into the call if it was a return
 * address. SW_RULE_NONE if no sound row covers it.
 */
SW_API void sw_sframe_find_rule(const struct sw_sframe *sframe, sw_addr pc, struct sw_rule *rule);

/* Goes through the rows of one function. */
struct sw_sframe_rows {
	const char *fault; /* once there are no more rows: null, or why they ended early */
	sw_addr start;	   /* of the row last returned */
	sw_addr size;

	const struct sw_sframe *sframe;
	const struct sw_sframe_function *function;
	struct sw_cursor cursor;
	sw_u32 index;
	sw_u32 done; /* bytes of the function that rows have covered */
};

/* The section and the function must outlive `rows`. */
SW_API void sw_sframe_rows_init(struct sw_sframe_rows *rows, const struct sw_sframe *sframe,
				const struct sw_sframe_function *function);

/* Rows come in order, are not empty, and together cover exactly the function's range. */
SW_API sw_bool sw_sframe_next_row(struct sw_sframe_rows *rows, struct sw_rule *rule);

#endif
