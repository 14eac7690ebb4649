/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "orc.h"
#include "../runtime/unwind/cpu/x86/descriptor.h"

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
		[SW_ORC_AX] = SW_RAX,  [SW_ORC_DX] = SW_RDX, [SW_ORC_DI] = SW_RDI,
		[SW_ORC_BP] = SW_RBP,  [SW_ORC_SP] = SW_RSP, [SW_ORC_R10] = SW_R10,
		[SW_ORC_R13] = SW_R13,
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

#define SW_ORC_FIRST_BASES                                                                \
	{                                                                                 \
		SW_ORC_UNDEFINED, SW_ORC_CFA, SW_ORC_DX, SW_ORC_DI, SW_ORC_BP, SW_ORC_SP, \
			SW_ORC_R10, SW_ORC_R13, SW_ORC_BP_INDIRECT, SW_ORC_SP_INDIRECT    \
	}

static const struct sw_orc_layout sw_orc_until_6_3 = { SW_ORC_FIRST_BASES, 0 };
static const struct sw_orc_layout sw_orc_since_6_4 = { SW_ORC_FIRST_BASES, 1 };
static const struct sw_orc_layout sw_orc_since_7_1 = {
	{ SW_ORC_UNDEFINED, SW_ORC_AX, SW_ORC_DX, SW_ORC_SP, SW_ORC_BP, SW_ORC_DI, SW_ORC_R10,
	  SW_ORC_R13, SW_ORC_CFA, SW_ORC_SP_INDIRECT, SW_ORC_BP_INDIRECT },
	1
};

/* A vendor may take 6.4's types without its header. Nearly all entries are of the type for calls.
 */
static const struct sw_orc_layout *sw_orc_layout_by_types(const sw_u8 *entries, sw_size size)
{
	sw_size votes[4] = { 0 };

	for (sw_size at = 0; at + SW_ORC_ENTRY_SIZE <= size; at += SW_ORC_ENTRY_SIZE)
		votes[entries[at + 5] & 3] += (entries[at + 4] & 15) != 0;
	return votes[SW_ORC_LEADING_TYPES + SW_ORC_CALL] > votes[SW_ORC_CALL] ? &sw_orc_since_6_4
									      : &sw_orc_until_6_3;
}

SW_API const struct sw_orc_layout *sw_orc_layout(const sw_u8 *header, sw_size header_size,
						 const sw_u8 *entries, sw_size size)
{
	/* The header is a hash of the kernel's definition of an entry. */
	static const struct {
		sw_u8 hash[20];
		const struct sw_orc_layout *layout;
	} known[] = {
		{ { 0xfe, 0x5d, 0x32, 0xbf, 0x58, 0x1b, 0xd6, 0x3b, 0x2c, 0xa9,
		    0xa5, 0xc6, 0x5b, 0xa5, 0xa6, 0x25, 0xea, 0xb3, 0xfe, 0x24 },
		  &sw_orc_since_6_4 },
		{ { 0x13, 0x7c, 0x36, 0xad, 0x76, 0x27, 0xc4, 0xdd, 0x55, 0x93,
		    0x21, 0x76, 0xbb, 0x0e, 0xcd, 0xbd, 0x50, 0x41, 0xfc, 0x82 },
		  &sw_orc_since_7_1 },
	};

	if (!header_size)
		return sw_orc_layout_by_types(entries, size);
	for (sw_size i = 0; i < sizeof(known) / sizeof(*known); i++) {
		sw_size same = 0;

		while (same < header_size && same < sizeof(known[i].hash) &&
		       header[same] == known[i].hash[same])
			same++;
		if (same == sizeof(known[i].hash))
			return known[i].layout;
	}
	return SW_NULL;
}

SW_API void sw_orc_rule(const struct sw_orc_layout *layout, const sw_u8 entry[SW_ORC_ENTRY_SIZE],
			struct sw_rule *rule)
{
	const unsigned cfa_base = layout->bases[entry[4] & 15],
		       fp_base = layout->bases[entry[4] >> 4];
	struct sw_location fp = sw_at_cfa(SW_RBP, sw_orc_offset(entry + 2));
	/* Linux 6.3 moved the flag for the end up by one bit. */
	sw_bool has_rule = cfa_base != SW_ORC_UNDEFINED, is_end = (entry[5] & 12) != 0;
	unsigned type = entry[5] & 3U;

	if (layout->has_end_type) {
		type = entry[5] & 7U;
		has_rule = has_rule && type >= SW_ORC_LEADING_TYPES;
		is_end = type == SW_ORC_END;
		type -= SW_ORC_LEADING_TYPES;
	}
	if (!has_rule) {
		sw_rule_init(rule, is_end ? SW_RULE_END : SW_RULE_NONE);
		return;
	}
	if (cfa_base == SW_ORC_CFA || cfa_base == SW_ORC_UNKNOWN || type > SW_ORC_IRET_FRAME ||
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
