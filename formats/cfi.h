/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads DWARF call frame information (CFI), from .eh_frame or .debug_frame. Each function has an
 * FDE: a small program that says, row by row, how to find the caller's registers. What FDEs have in
 * common is in a CIE. This runs those programs and gives each row as a struct sw_rule.
 *
 * Nothing here allocates, locks or reads outside the bytes that it is given, so it is safe in a
 * signal handler. Addresses are as linked or as loaded, whichever the caller's `address` fields
 * are.
 */
#ifndef SW_FORMATS_CFI_H
#define SW_FORMATS_CFI_H

#include "../runtime/unwind/cpu/cpu.h"
#include "cursor.h"

/* How deeply DW_CFA_remember_state may nest. Compilers use one level. */
#define SW_CFI_MAX_DEPTH 32

struct sw_cfi_section {
	const struct sw_cpu *cpu;
	const sw_u8 *bytes;
	sw_size size;
	sw_addr address;   /* of bytes[0] */
	sw_addr text_base; /* for DW_EH_PE_textrel; 0 if unknown */
	sw_addr data_base; /* for DW_EH_PE_datarel, which is the GOT; 0 if unknown */
	sw_bool is_debug_frame;
	sw_bool size_is_exact; /* otherwise `size` is a bound, and a zero length ends the section */
};

struct sw_cfi_cie {
	const sw_u8 *program;
	sw_u32 program_size;
	sw_u32 code_alignment;
	sw_s32 data_alignment;
	sw_u16 return_column;
	sw_u8 pointer_encoding;
	sw_u8 address_size;
	sw_u8 segment_size;
	sw_bool has_augmentation_data;
	sw_bool is_signal_frame;
};

struct sw_cfi_fde {
	const char *fault; /* null, or what is wrong: then only `offset` is valid */
	sw_size offset;	   /* in the section */
	sw_addr start;
	sw_addr size;
	const sw_u8 *program;
	sw_size program_size;
	struct sw_cfi_cie cie;
};

/* The search table of .eh_frame_hdr. */
struct sw_cfi_index {
	sw_addr address;
	sw_addr eh_frame_address;
	const sw_u8 *bytes;
	sw_u32 table_offset;
	sw_u32 count; /* 0 if the linker left the table out */
	sw_u8 encoding;
	sw_u8 field_size;
};

/* Reads .eh_frame_hdr, for which `size` may be a bound. Returns null, or what is wrong. */
SW_API const char *sw_cfi_index_init(struct sw_cfi_index *index, const struct sw_cpu *cpu,
				     const void *bytes, sw_size size, sw_addr address);

/*
 * Finds the FDE that covers pc: by binary search or, if `index` is null or has no table, by a
 * scan of the section.
 */
SW_API sw_bool sw_cfi_find_fde(const struct sw_cfi_section *section,
			       const struct sw_cfi_index *index, sw_addr pc,
			       struct sw_cfi_fde *fde);

/*
 * The rule at pc, which the caller has already moved back into the call if it was a return
 * address. SW_RULE_NONE if no sound FDE covers it. Takes a few hundred bytes of stack.
 */
SW_API void sw_cfi_find_rule(const struct sw_cfi_section *section, const struct sw_cfi_index *index,
			     sw_addr pc, struct sw_rule *rule);

/*
 * Reads the first FDE at or after *offset, which starts at 0, and moves *offset past it. Returns
 * false at the end of the section. A damaged entry is returned too, with its `fault`.
 */
SW_API sw_bool sw_cfi_next_fde(const struct sw_cfi_section *section, sw_size *offset,
			       struct sw_cfi_fde *fde);

/* Private: the state of a row under construction that does not fit in a struct sw_rule. */
struct sw_cfi_state {
	sw_s64 cfa_offset;
	sw_u32 described; /* a bit for each register that has a rule */
	sw_u8 cfa_register;
	sw_u8 cfa_form;
};

/* Goes through the rows of one FDE. It is large: about 10 KiB. */
struct sw_cfi_rows {
	const char *fault; /* once there are no more rows: null, or why they ended early */
	sw_addr start;	   /* of the row last returned */
	sw_addr size;

	const struct sw_cfi_section *section;
	const struct sw_cfi_fde *fde;
	struct sw_cursor program;
	sw_u64 location;
	unsigned depth;
	struct sw_cfi_draft {
		struct sw_cfi_state state;
		struct sw_rule rule;
	} drafts[SW_CFI_MAX_DEPTH + 1];
};

/* The section and the FDE, which must have no fault, must outlive `rows`. */
SW_API void sw_cfi_rows_init(struct sw_cfi_rows *rows, const struct sw_cfi_section *section,
			     const struct sw_cfi_fde *fde);

/* Rows come in order, are not empty, and together cover exactly the FDE's range. */
SW_API sw_bool sw_cfi_next_row(struct sw_cfi_rows *rows, struct sw_rule *rule);

#endif
