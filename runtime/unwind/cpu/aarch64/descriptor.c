/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The descriptor of little-endian aarch64. */
#include "descriptor.h"

#define SW_AARCH64_INSTRUCTION_SIZE 4
#define SW_AARCH64_ADDRESS_BITS 48
/* In the kernel's signal frame x0 follows siginfo, the start of ucontext and the fault address. */
#define SW_AARCH64_SIGNAL_REGISTERS (128 + 176 + 8)

static void sw_aarch64_entry_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->cfa.base = cpu->sp;
	rule->return_address =
		(struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS, .base = SW_X30 };
}

/* The record may lie anywhere in the frame, so this CFA is only a lower bound. */
static void sw_aarch64_frame_record_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags =
		SW_RULE_FP_ONLY | SW_RULE_SIGNED_RETURN | SW_RULE_AT_CALLS | SW_RULE_CFA_BOUND;
	rule->cfa.base = cpu->fp;
	rule->cfa.offset = 16;
	rule->return_address = sw_at_cfa(0, -8);
	rule->saves[rule->save_count++] = sw_at_cfa(cpu->fp, -16);
}

static sw_bool sw_aarch64_ends_in_call(const sw_u8 *end, unsigned size, unsigned mode)
{
	sw_u32 last;

	(void)mode;
	if (size < SW_AARCH64_INSTRUCTION_SIZE)
		return 0;
	last = sw_code_word(end - SW_AARCH64_INSTRUCTION_SIZE);
	return (last & 0xfc000000) == 0x94000000 || /* bl */
	       (last & 0xfffffc1f) == 0xd63f0000 || /* blr */
	       (last & 0xfefff800) == 0xd63f0800;   /* blraa, blrab and their z forms */
}

static sw_bool sw_aarch64_ends_in_probed_call(const sw_u8 *end, unsigned size, unsigned mode)
{
	(void)mode;
	/* brk #4 is a kprobe, brk #5 a uprobe. */
	return size >= SW_AARCH64_INSTRUCTION_SIZE &&
	       (sw_code_word(end - SW_AARCH64_INSTRUCTION_SIZE) & ~0x20U) == 0xd4200080;
}

static sw_bool sw_aarch64_sigreturn_rule(const sw_u8 *code, unsigned size, struct sw_rule *rule)
{
	if (size < 2 * SW_AARCH64_INSTRUCTION_SIZE ||
	    sw_code_word(code) != 0xd2801168 ||				    /* mov x8, #139 */
	    sw_code_word(code + SW_AARCH64_INSTRUCTION_SIZE) != 0xd4000001) /* svc #0 */
		return 0;
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = SW_AARCH64_SP;
	rule->cfa.offset = SW_AARCH64_SIGNAL_REGISTERS;
	for (unsigned number = 0; number <= SW_AARCH64_SP; number++)
		rule->saves[rule->save_count++] = sw_at_cfa(number, 8 * (sw_s32)number);
	rule->return_address = sw_at_cfa(0, 8 * (SW_AARCH64_SP + 1));
	return 1;
}

SW_API const struct sw_cpu *sw_cpu_aarch64(void)
{
	static const char *const names[] = {
		"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	 "x7",	"x8",  "x9",  "x10",
		"x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
		"x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp"
	};
	static const struct sw_record_layout record = { SW_X29, 0, 0, 8, 16 };
	static const struct sw_cpu cpu = {
		.name = "aarch64",
		.register_names = names,
		.address_mask = ~(sw_addr)0,
		.signature_mask = ~(sw_addr)0 << SW_AARCH64_ADDRESS_BITS,
		.callee_saved = (1U << SW_X30) - (1U << SW_X19),
		.elf_machine = SW_MACHINE_AARCH64,
		.word_size = 8,
		.register_count = SW_COUNT(names),
		.value_count = SW_COUNT(names),
		.sp = SW_AARCH64_SP,
		.fp = SW_X29,
		.return_column = SW_X30,
		.call_alignment_mask = 15,
		.records_float = 1,
		.frame_pointers = 1U << SW_X29,
		.records = &record,
		.record_count = 1,
		.entry_rule = sw_aarch64_entry_rule,
		.frame_record_rule = sw_aarch64_frame_record_rule,
		.ends_in_call = sw_aarch64_ends_in_call,
		.ends_in_probed_call = sw_aarch64_ends_in_probed_call,
		.sigreturn_rule = sw_aarch64_sigreturn_rule,
		.has_link = 1,
		.decode = sw_aarch64_decode,
	};

	return &cpu;
}
