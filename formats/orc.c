/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "orc.h"
#include "../runtime/unwind/cpu/x86/descriptor.h"

enum sw_orc_base {
	SW_ORC_UNDEFINED,
	SW_ORC_CFA,
	SW_ORC_DX,
	SW_ORC_DI,
	SW_ORC_BP,
	SW_ORC_SP,
	SW_ORC_R10,
	SW_ORC_R13,
	SW_ORC_BP_INDIRECT,
	SW_ORC_SP_INDIRECT,
	SW_ORC_BASES
};

enum sw_orc_type { SW_ORC_CALL, SW_ORC_PT_REGS, SW_ORC_IRET_FRAME };

/* Linux 6.4 put these two types first, and renumbered the others after them. */
enum sw_orc_leading_type { SW_ORC_NO_DATA, SW_ORC_END, SW_ORC_LEADING_TYPES };

/* The word of struct pt_regs that holds each register. The CPU pushes those from the pc on. */
static const sw_u8 sw_orc_pt_regs_words[] = { 10, 12, 11, 5, 13, 14, 4, 19, 9,
					      8,  7,  6,  3, 2,	 1,  0, 16 };

static sw_s32 sw_orc_offset(const sw_u8 *bytes)
{
	return (sw_s16)(bytes[0] | bytes[1] << 8);
}

static struct sw_cfa sw_orc_cfa(unsigned base, sw_s32 offset)
{
	static const sw_u8 registers[SW_ORC_BASES] = {
		[SW_ORC_DX] = SW_RDX, [SW_ORC_DI] = SW_RDI,  [SW_ORC_BP] = SW_RBP,
		[SW_ORC_SP] = SW_RSP, [SW_ORC_R10] = SW_R10, [SW_ORC_R13] = SW_R13,
	};

	if (base == SW_ORC_SP_INDIRECT)
		return (struct sw_cfa){ .kind = SW_CFA_LOAD, .base = SW_RSP, .addend = offset };
	if (base == SW_ORC_BP_INDIRECT)
		return (struct sw_cfa){ .kind = SW_CFA_LOAD, .base = SW_RBP, .offset = offset };
	/* The other registers hold the CFA itself. */
	return (struct sw_cfa){ .base = registers[base],
				.offset = base == SW_ORC_SP || base == SW_ORC_BP ? offset : 0 };
}

static void sw_orc_interrupt_saves(unsigned type, struct sw_rule *rule)
{
	sw_s32 first_word = type == SW_ORC_PT_REGS ? 0 : sw_orc_pt_regs_words[SW_RIP];

	rule->flags = SW_RULE_INTERRUPT;
	rule->return_address = sw_at_cfa(0, 8 * (sw_orc_pt_regs_words[SW_RIP] - first_word));
	for (unsigned number = 0; number < SW_RIP; number++) {
		struct sw_location untouched = { .kind = SW_LOCATION_REGISTER_PLUS,
						 .base = (sw_u8)number,
						 .target = (sw_u8)number };
		sw_s32 word = sw_orc_pt_regs_words[number] - first_word;

		rule->saves[rule->save_count++] =
			word < 0 ? untouched : sw_at_cfa(number, 8 * word);
	}
}

SW_API sw_bool sw_orc_layout(const sw_u8 *header, sw_size size, enum sw_orc_layout *layout)
{
	/* A hash of the kernel's definition of an entry. */
	static const sw_u8 known[] = { 0xfe, 0x5d, 0x32, 0xbf, 0x58, 0x1b, 0xd6, 0x3b, 0x2c, 0xa9,
				       0xa5, 0xc6, 0x5b, 0xa5, 0xa6, 0x25, 0xea, 0xb3, 0xfe, 0x24 };
	sw_size same = 0;

	while (same < size && same < sizeof(known) && header[same] == known[same])
		same++;
	*layout = size ? SW_ORC_SINCE_6_4 : SW_ORC_UNTIL_6_2;
	return !size || same == sizeof(known);
}

SW_API void sw_orc_rule(enum sw_orc_layout layout, const sw_u8 entry[SW_ORC_ENTRY_SIZE],
			struct sw_rule *rule)
{
	unsigned cfa_base = entry[4] & 15U, fp_base = entry[4] >> 4, type = entry[5] & 3U;
	struct sw_location fp = sw_at_cfa(SW_RBP, sw_orc_offset(entry + 2));
	sw_bool has_rule = cfa_base != SW_ORC_UNDEFINED, is_end = entry[5] & 4;

	if (layout == SW_ORC_SINCE_6_4) {
		type = entry[5] & 7U;
		has_rule = has_rule && type >= SW_ORC_LEADING_TYPES;
		is_end = type == SW_ORC_END;
		type -= SW_ORC_LEADING_TYPES;
	}
	if (!has_rule) {
		sw_rule_init(rule, is_end ? SW_RULE_END : SW_RULE_NONE);
		return;
	}
	if (cfa_base == SW_ORC_CFA || cfa_base >= SW_ORC_BASES || type > SW_ORC_IRET_FRAME ||
	    (fp_base != SW_ORC_UNDEFINED && fp_base != SW_ORC_CFA && fp_base != SW_ORC_BP)) {
		sw_rule_init(rule, SW_RULE_UNSUPPORTED);
		return;
	}
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->cfa = sw_orc_cfa(cfa_base, sw_orc_offset(entry));
	if (type == SW_ORC_CALL) {
		rule->flags = SW_RULE_FP_ONLY;
		rule->return_address = sw_at_cfa(0, -8);
	} else {
		sw_orc_interrupt_saves(type, rule);
	}
	if (fp_base == SW_ORC_UNDEFINED)
		return;
	if (fp_base == SW_ORC_BP) {
		fp.kind = SW_LOCATION_AT_REGISTER;
		fp.base = SW_RBP;
	}
	rule->saves[type == SW_ORC_CALL ? rule->save_count++ : SW_RBP] = fp;
}
