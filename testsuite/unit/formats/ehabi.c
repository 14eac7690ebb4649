/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The EHABI reader on hand-made entries, whose rules follow from the ABI's table of opcodes. */
#include "formats/ehabi.h"

#include <stdlib.h>
#include <string.h>

#include "../report.h"
#include "runtime/unwind/cpu/arm/descriptor.h"

#define INDEX 0x9000U
#define TABLES 0x8000U
#define CODE 0x1000U
#define JUNK_ROUNDS 200000

static sw_u32 relative(sw_u32 target, sw_u32 place)
{
	return (target - place) & 0x7fffffff;
}

/* The rule of an entry whose table is these words. */
static const char *rule_of(const sw_u32 *words, size_t count, struct sw_rule *rule)
{
	const sw_u32 index[] = { relative(CODE, INDEX), relative(TABLES, INDEX + 4) };
	const struct sw_ehabi ehabi = { (const sw_u8 *)index, sizeof(index), INDEX,
					(const sw_u8 *)words, 4 * count,     TABLES };
	const struct sw_ehabi_entry entry = sw_ehabi_entry(&ehabi, 0);

	return sw_ehabi_rule(&ehabi, &entry, rule);
}

#define RULE_OF(rule, ...) \
	rule_of((const sw_u32[]){ __VA_ARGS__ }, sizeof((sw_u32[]){ __VA_ARGS__ }) / 4, rule)

static bool is_at(const struct sw_location *location, sw_s32 offset)
{
	return location && location->kind == SW_LOCATION_AT_CFA && location->offset == offset;
}

static bool is_frame(const struct sw_rule *rule, unsigned base, sw_s32 size, sw_s32 return_offset)
{
	return rule->kind == SW_RULE_FRAME && rule->flags == SW_RULE_AT_CALLS &&
	       rule->cfa.kind == SW_CFA_REGISTER && rule->cfa.base == base &&
	       rule->cfa.offset == size && is_at(&rule->return_address, return_offset);
}

static void check_instructions(void)
{
	struct sw_rule rule;

	check("a leaf returns through lr",
	      !RULE_OF(&rule, 0x80b0b0b0) && !rule.cfa.offset &&
		      rule.return_address.kind == SW_LOCATION_REGISTER_PLUS &&
		      rule.return_address.base == SW_ARM_LR);
	check("locals and a run of registers",
	      !RULE_OF(&rule, 0x8002aab0) && is_frame(&rule, SW_ARM_SP, 28, -4) &&
		      rule.save_count == 3 && is_at(sw_rule_save(&rule, SW_R4), -16));
	check("a frame pointer, and a list", !RULE_OF(&rule, 0x81019740, 0x8409b0b0) &&
						     is_frame(&rule, SW_R7, 8, -4) &&
						     is_at(sw_rule_save(&rule, SW_R7), -8));
	check("a variadic function's arguments",
	      !RULE_OF(&rule, 0x80a8b10e) && is_frame(&rule, SW_ARM_SP, 20, -16));
	check("a large frame", !RULE_OF(&rule, 0x8101b281, 0x01a8b0b0) &&
				       is_frame(&rule, SW_ARM_SP, 0x204 + 4 * 129 + 8, -4));
	check("floating-point registers in each form",
	      !RULE_OF(&rule, 0x8102c981, 0xd0b8b301, 0xc800a8b0) &&
		      is_frame(&rule, SW_ARM_SP, 16 + 8 + 12 + 20 + 8 + 8, -4));
	check("iWMMXt registers", !RULE_OF(&rule, 0x8101c1c7, 0x05c600a8) &&
					  is_frame(&rule, SW_ARM_SP, 16 + 8 + 8 + 8, -4));
	check("the table of a C++ function", !RULE_OF(&rule, 0x1234, 0x0101a8b0, 0xb0b0b0b0) &&
						     is_frame(&rule, SW_ARM_SP, 16, -4));
	check("APCS loads sp from its frame",
	      !RULE_OF(&rule, 0x81019b42, 0x8680b0b0) && rule.cfa.kind == SW_CFA_LOAD &&
		      rule.cfa.base == SW_ARM_R11 && rule.cfa.offset == -8 &&
		      rule.return_address.offset == -4);
	check("all the registers are an interrupt's, and cpsr follows them",
	      !RULE_OF(&rule, 0x810107b1, 0x0f8fffb0) && rule.flags == SW_RULE_INTERRUPT &&
		      rule.cfa.offset == 32 && is_at(&rule.return_address, 60) &&
		      is_at(sw_rule_save(&rule, SW_ARM_CPSR), 64));
	check("a refusal is no information",
	      !RULE_OF(&rule, 0x808000b0) && rule.kind == SW_RULE_NONE);
	check("a return address behind two loads is unsupported",
	      !RULE_OF(&rule, 0x808200a8) && rule.kind == SW_RULE_UNSUPPORTED);
	check("a reserved opcode is a fault", RULE_OF(&rule, 0x80b4b0b0) && !rule.kind);
	check("so is a missing operand", RULE_OF(&rule, 0x80000084) && !rule.kind);
	check("a table that is cut short", RULE_OF(&rule, 0x8102a8b0, 0xb0b0b0b0) && !rule.kind);
	check("and an unknown personality routine", RULE_OF(&rule, 0x83a8b0b0) && !rule.kind);
}

static sw_s32 size_at(const struct sw_ehabi *ehabi, sw_addr site)
{
	struct sw_rule rule;

	sw_ehabi_find_rule(ehabi, site, &rule);
	return rule.kind == SW_RULE_FRAME ? rule.cfa.offset : -(sw_s32)rule.kind;
}

static void check_search(void)
{
	const sw_u32 index[] = { relative(CODE, INDEX),		  0x80a8b0b0,
				 relative(CODE + 32, INDEX + 8),  1,
				 relative(CODE + 65, INDEX + 16), 0x80aab0b0 };
	const struct sw_ehabi ehabi = { .index = (const sw_u8 *)index,
					.index_size = sizeof(index),
					.index_address = INDEX };

	check("an entry runs to the next", !size_at(&ehabi, CODE - 1) &&
						   size_at(&ehabi, CODE) == 8 &&
						   size_at(&ehabi, CODE + 31) == 8);
	check("CANTUNWIND is no information", !size_at(&ehabi, CODE + 32));
	check("an entry's Thumb bit is ignored", size_at(&ehabi, CODE + 64) == 16);
}

/* The sanitizers watch the reads. */
static void check_junk(void)
{
	uint64_t seed = 1;
	unsigned frames = 0, unsound = 0;

	for (unsigned round = 0; round < JUNK_ROUNDS; round++) {
		size_t count = 1 + next_random(&seed) % 4;
		sw_u32 *words = calloc(count, sizeof(*words));
		struct sw_rule rule;

		for (size_t i = 0; i < count; i++)
			words[i] = (sw_u32)next_random(&seed) & (i	     ? ~0U
								 : round % 2 ? 0x8103ffff
									     : 0x80ffffff);
		rule_of(words, count, &rule);
		frames += rule.kind == SW_RULE_FRAME;
		unsound += rule.cfa.base > SW_ARM_LR || rule.save_count > SW_ARM_CPSR;
		free(words);
	}
	check("junk gives sound rules or none", frames > JUNK_ROUNDS / 20 && !unsound);
}

int main(void)
{
	check_instructions();
	check_search();
	check_junk();
	return 0;
}
