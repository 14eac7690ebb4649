/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The one rule type that every unwind format becomes. A rule says how to get from the registers
 * of a frame to those of its caller. Registers carry their DWARF numbers.
 *
 * The enumerators and the two small structs are stored in tables: append, never renumber.
 */
#ifndef SW_RULE_H
#define SW_RULE_H

#include "base.h"

#define SW_MAX_REGISTERS 32

enum sw_rule_kind {
	SW_RULE_NONE,	     /* no information */
	SW_RULE_FRAME,	     /* cfa, return_address and saves apply */
	SW_RULE_END,	     /* the outermost frame */
	SW_RULE_UNSUPPORTED, /* the source has a row that this type cannot hold */
	SW_RULE_KINDS
};

enum sw_rule_flag {
	/* The caller was interrupted (signal frame, pt_regs): its pc is exact, its sp anywhere. */
	SW_RULE_INTERRUPT = 1,
	/* The source tracks few registers (ORC, SFrame): besides fp, those not listed are lost. */
	SW_RULE_FP_ONLY = 2,
	SW_RULE_SIGNED_RETURN = 4,
	/* The source does not describe prologues and epilogues (EHABI, frame records). */
	SW_RULE_AT_CALLS = 8,
	/* The caller's sp is the CFA or higher. */
	SW_RULE_CFA_BOUND = 16,
	SW_RULE_FLAGS = 31
};

enum sw_cfa_kind {
	SW_CFA_REGISTER,     /* base + offset */
	SW_CFA_LOAD,	     /* [base + offset] + addend */
	SW_CFA_INDEXED_LOAD, /* [base + offset + index * argument] + addend */
	SW_CFA_PLT,	     /* base + offset, plus addend where (pc & 15) >= argument */
	SW_CFA_GOROUTINE, /* [[[base + 8 * index] + offset] + argument] + addend: see languages/go/
			   */
	SW_CFA_KINDS
};

struct sw_cfa {
	sw_s32 offset;
	sw_s32 addend;
	sw_u8 kind;
	sw_u8 base;
	sw_u8 index;
	sw_u8 argument;
};

enum sw_location_kind {
	SW_LOCATION_UNDEFINED,
	SW_LOCATION_AT_CFA,	   /* [cfa + offset] */
	SW_LOCATION_AT_REGISTER,   /* [base + offset] */
	SW_LOCATION_CFA_PLUS,	   /* cfa + offset */
	SW_LOCATION_REGISTER_PLUS, /* base + offset */
	SW_LOCATION_GOROUTINE_PC,  /* the word after that from which SW_CFA_GOROUTINE is loaded */
	SW_LOCATION_KINDS
};

/* Where the caller's value of register `target` is. */
struct sw_location {
	sw_s32 offset;
	sw_u8 kind;
	sw_u8 base;
	sw_u8 target;
	sw_u8 reserved;
};

/*
 * Of the registers that `saves` leaves out, sp becomes the CFA, callee-saved ones keep their
 * value and the rest are lost. `saves` is sorted by target. Unused fields are zero, so that equal
 * rules compare equal; entries past save_count are unspecified.
 */
struct sw_rule {
	sw_u8 kind;
	sw_u8 flags;
	sw_u8 save_count;
	struct sw_cfa cfa;
	struct sw_location return_address;
	struct sw_location saves[SW_MAX_REGISTERS];
};

/* Whose code lies at an address, as far as that tells of its frame records. */
enum sw_maker {
	SW_MAKER_OTHER,	  /* a file of no such runtime */
	SW_MAKER_UNKNOWN, /* a file that may be one's */
	SW_MAKER_JIT,	  /* no file */
	SW_MAKER_V8,
	SW_MAKER_HOTSPOT /* with PreserveFramePointer on */
};

/* Starts a rule with no saves. */
SW_INLINE void sw_rule_init(struct sw_rule *rule, enum sw_rule_kind kind)
{
	rule->kind = (sw_u8)kind;
	rule->flags = 0;
	rule->save_count = 0;
	rule->cfa = (struct sw_cfa){ 0 };
	rule->return_address = (struct sw_location){ 0 };
}

SW_INLINE struct sw_location sw_at_cfa(unsigned target, sw_s32 offset)
{
	return (struct sw_location){ .offset = offset,
				     .kind = SW_LOCATION_AT_CFA,
				     .target = (sw_u8)target };
}

/* The rule's entry for a register, or null. */
SW_INLINE const struct sw_location *sw_rule_save(const struct sw_rule *rule, unsigned target)
{
	for (unsigned i = 0; i < rule->save_count; i++)
		if (rule->saves[i].target == target)
			return &rule->saves[i];
	return SW_NULL;
}

#endif
