/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * usage: arm_sweep REFERENCE SUBJECT
 * At every instruction for which the DWARF of REFERENCE has an sp-based rule, makes up a frame that
 * fits it, and takes one step with the table of SUBJECT: the same file, or a stripped copy.
 * Prints each step that is exact and differs, and then the counts.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/unwind/step.h"
#include "runtime/unwind/walk.h"
#include "translator/object.h"
#include "translator/translate.h"

#define CFA 0x7f000000U
#define STACK_ROOM 0x400000U
#define OTHER_CALLERS 0x40000000U /* where every made-up word points */

/* A mapping symbol: from here on there is data ('d'), Thumb code ('t') or other code. */
struct stretch {
	sw_addr start;
	char kind;
};

static struct sw_object object;
static struct sw_table reference, subject;
static SW_VECTOR(struct sw_contents) segments;
static SW_VECTOR(struct stretch) stretches;
static unsigned long same, late, different, unsettled;

static sw_addr made_up(sw_addr seed)
{
	return OTHER_CALLERS + (seed * 4 & 0xfffffc);
}

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	*stack = (struct sw_range){ CFA - STACK_ROOM, 2ULL * STACK_ROOM };
	return sw_range_has(*stack, address, walk->given.cpu->word_size);
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	(void)walk;
	*value = made_up(address + STACK_ROOM / 8);
	return true;
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	(void)walk;
	for (size_t i = 0; i < segments.count; i++) {
		const struct sw_contents *segment = &segments.items[i];

		if (sw_range_has((struct sw_range){ segment->address, segment->size }, address,
				 size))
			return __builtin_memcpy(
				bytes, segment->bytes + (address - segment->address), size);
	}
	return false;
}

static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	(void)walk, (void)address;
	*code = (struct sw_code){ .flags = SW_CODE_TRUSTED };
	return true;
}

static void look_up(const struct sw_table *table, sw_addr site, struct sw_rule *rule)
{
	const struct sw_span *span = sw_table_span_at(table, site);

	sw_rule_init(rule, SW_RULE_NONE);
	if (span)
		sw_table_rule(table, span, site - span->address, rule);
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	(void)walk;
	look_up(&subject, site, rule);
	return SW_METHOD_TABLE;
}

/* gcc may describe the store of the link register a few instructions after it. */
static bool is_late(const struct sw_rule *rule, sw_addr slot)
{
	return rule->return_address.kind == SW_LOCATION_REGISTER_PLUS && slot < CFA &&
	       slot >= CFA - (sw_addr)rule->cfa.offset;
}

static void try_instruction(sw_addr pc)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule };
	static struct sw_walk walk;
	const struct sw_cpu *cpu = object.file.cpu;
	struct sw_registers expected;
	struct sw_rule rule;
	sw_addr pcs[2], slot;
	sw_u8 marks[2];
	struct sw_frames frames = { .pcs = pcs, .marks = marks };

	look_up(&reference, sw_pc_address(cpu, pc), &rule);
	if (rule.kind != SW_RULE_FRAME || rule.cfa.kind != SW_CFA_REGISTER ||
	    rule.cfa.base != cpu->sp || (rule.flags & SW_RULE_INTERRUPT))
		return;
	walk.given.ops = &ops;
	walk.given.cpu = cpu;
	/* What the other registers hold depends on the code, so they are unknown. */
	walk.anchor.registers.pc = pc;
	walk.anchor.registers.known = 0;
	sw_register_set(&walk.anchor.registers, cpu->sp, CFA - (sw_addr)rule.cfa.offset);
	sw_register_set(&walk.anchor.registers, cpu->return_column, made_up(0));
	if (sw_step(&walk, &rule, &walk.anchor.registers, &expected, &slot))
		return;
	/* A link register that has just been saved, or restored, holds the same as its slot. */
	sw_register_set(&walk.anchor.registers, cpu->return_column, expected.pc);
	sw_walk_start(&walk, 0);
	sw_walk_frames(&walk, &frames, 2);
	if (frames.count < 2) {
		unsettled++;
	} else if (walk.frame.sp == CFA && pcs[1] == expected.pc) {
		same++;
	} else if (walk.frame.sp == CFA && is_late(&rule, walk.frame.return_slot)) {
		late++;
	} else {
		different++;
		printf("differs %llx sp %+lld\n", sw_pc_address(cpu, pc),
		       (sw_s64)(walk.frame.sp - CFA));
	}
}

/* Padding never runs, and has whatever rule came before it. */
static bool is_nop(sw_addr pc, char kind)
{
	sw_u32 word = 0;

	read_bytes(NULL, pc, &word, sizeof(word));
	if (kind == 't')
		return (sw_u16)word == 0xbf00 || word == 0x8000f3af;
	return word == 0xe320f000 || word == 0xe1a00000 || word == 0xd503201f;
}

static void sweep(sw_addr pc, sw_addr end, char kind)
{
	unsigned conditional = 0; /* instructions left in an IT block, whose state is not made up */

	for (sw_u16 half; kind != 'd' && pc < end && read_bytes(NULL, pc, &half, sizeof(half));
	     pc += kind == 't' && half < 0xe800 ? 2 : 4) {
		if (conditional)
			conditional--;
		else if (!is_nop(pc, kind))
			try_instruction(pc + (kind == 't'));
		if (kind == 't' && half >> 8 == 0xbf && (half & 15))
			conditional = 4 - (unsigned)__builtin_ctz(half & 15);
	}
}

static int by_start(const void *left, const void *right)
{
	return SW_COMPARE(((const struct stretch *)left)->start,
			  ((const struct stretch *)right)->start);
}

static void list_stretches(void)
{
	struct sw_elf_symbols symbols = sw_object_symbols(&object);
	struct sw_elf_symbol symbol;

	for (size_t i = 0; sw_elf_symbol(&symbols, i, &symbol); i++)
		if (*symbol.name == '$' && symbol.section &&
		    (symbol.section->header.sh_flags & SHF_EXECINSTR))
			*SW_PUSH(stretches) = (struct stretch){ symbol.address, symbol.name[1] };
	SW_SORT(stretches, by_start);
}

static void translate(const char *path, bool dwarf_only, struct sw_table *table)
{
	static struct sw_translation result;

	if (!sw_translate(path, -1, &(struct sw_translate_options){ .dwarf_only = dwarf_only },
			  &result) ||
	    sw_table_init(table, result.bytes, result.size))
		errx(1, "%s", result.error);
}

int main(int argc, char **argv)
{
	static const struct sw_translate_options options;

	if (argc != 3 || sw_object_open(&object, argv[1], -1, &options))
		errx(2, "usage: arm_sweep REFERENCE SUBJECT");
	translate(argv[1], true, &reference);
	translate(argv[2], false, &subject);
	for (size_t i = 0; i < object.spans.count && object.spans.items[i].is_executable; i++)
		*SW_PUSH(segments) = sw_elf_read_address(&object.file,
							 object.spans.items[i].address, UINT32_MAX);
	list_stretches();
	for (size_t i = 0; i + 1 < stretches.count; i++)
		sweep(stretches.items[i].start, stretches.items[i + 1].start,
		      stretches.items[i].kind);
	printf("same %lu late %lu different %lu unsettled %lu\n", same, late, different, unsettled);
	return 0;
}
