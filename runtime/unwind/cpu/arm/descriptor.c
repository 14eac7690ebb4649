/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The descriptor of 32-bit ARM with the little-endian EABI. */
#include "descriptor.h"

#define SW_ARM_CPSR_THUMB 0x20
#define SW_ARM_SIGRETURN 119
#define SW_ARM_RT_SIGRETURN 173
#define SW_ARM_EXIT 1
#define SW_ARM_SIGNAL_REGISTERS 32 /* the offset of r0 in a ucontext */
#define SW_ARM_SIGINFO_SIZE 128

static void sw_arm_entry_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->cfa.base = cpu->sp;
	rule->return_address =
		(struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS, .base = SW_ARM_LR };
}

/* The record of the AAPCS. Only clang follows it. */
static void sw_arm_frame_record_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_FP_ONLY | SW_RULE_AT_CALLS;
	rule->cfa.base = cpu->fp;
	rule->cfa.offset = 8;
	rule->return_address = sw_at_cfa(0, -4);
	rule->saves[rule->save_count++] = sw_at_cfa(cpu->fp, -8);
}

static sw_bool sw_arm_ends_in_call(const sw_u8 *end, unsigned size, unsigned mode)
{
	sw_u32 last = size >= 4 ? sw_code_word(end - 4) : 0;

	if (mode == SW_THUMB)
		return (size >= 2 && (sw_code_halfword(end - 2) & 0xff87) == 0x4780) || /* blx */
		       (last & 0xc000f800) == 0xc000f000; /* bl, blx */
	return (last & 0x0f000000) == 0x0b000000 ||	  /* bl */
	       (last & 0xfe000000) == 0xfa000000 ||	  /* blx to Thumb */
	       (last & 0x0ffffff0) == 0x012fff30 ||	  /* blx through a register */
	       (size >= 8 && (sw_code_word(end - 8) & 0x0fffffff) == 0x01a0e00f); /* mov lr, pc */
}

/* Kprobes and uprobes use undefined instructions. */
static sw_bool sw_arm_ends_in_probed_call(const sw_u8 *end, unsigned size, unsigned mode)
{
	if (size < 4)
		return 0;
	if (mode == SW_THUMB)
		return sw_code_halfword(end - 2) == 0xde18 || sw_code_word(end - 4) == 0xa018f7f0;
	return (sw_code_word(end - 4) & 0x0ffffffe) == 0x07f001f8;
}

/* The number of the system call that the code starts with, or 0. */
static unsigned sw_arm_system_call(const sw_u8 *code, unsigned size)
{
	sw_u32 first = size >= 4 ? sw_code_word(code) : 0;

	if ((first & 0xffffff00) == 0xdf002700) /* movs r7; svc */
		return first & 0xff;
	if (size >= 6 && (first & 0xff00ffff) == 0x0700f04f && code[5] == 0xdf) /* mov.w r7; svc */
		return first >> 16 & 0xff;
	if (size >= 8 && (first & 0xffffff00) == 0xe3a07000 && code[7] == 0xef) /* mov r7; svc */
		return first & 0xff;
	return 0;
}

SW_API void sw_arm_context_rule(unsigned base, sw_s32 offset, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = (sw_u8)base;
	rule->cfa.offset = offset;
	for (unsigned number = 0; number <= SW_ARM_CPSR; number++)
		if (number != SW_ARM_PC)
			rule->saves[rule->save_count++] = sw_at_cfa(number, 4 * (sw_s32)number);
	rule->return_address = sw_at_cfa(0, 4 * SW_ARM_PC);
}

static sw_bool sw_arm_sigreturn_rule(const sw_u8 *code, unsigned size, struct sw_rule *rule)
{
	unsigned number = sw_arm_system_call(code, size);

	if (number != SW_ARM_SIGRETURN && number != SW_ARM_RT_SIGRETURN)
		return 0;
	sw_arm_context_rule(SW_ARM_SP,
			    SW_ARM_SIGNAL_REGISTERS +
				    (number == SW_ARM_RT_SIGRETURN ? SW_ARM_SIGINFO_SIZE : 0),
			    rule);
	return 1;
}

/* A thread's first function ends in exit. A program's starts by clearing fp and lr. */
static sw_bool sw_arm_is_outermost(const sw_u8 *at, unsigned before, unsigned after)
{
	if (sw_arm_system_call(at, after) == SW_ARM_EXIT)
		return 1;
	for (const sw_u8 *code = at - before; code + 12 <= at; code += 2) {
		sw_u32 first = sw_code_word(code), second = sw_code_word(code + 4);
		sw_u32 third = sw_code_word(code + 8);

		/* Next glibc pops argc, and musl loads a literal into r1. */
		if (first == 0x0b00f04f && second == 0x0e00f04f)
			return (third & 0xffff) == 0xbc02 || (third & 0xff00) == 0x4900;
		if (first == 0xe3a0b000 && second == 0xe3a0e000)
			return third == 0xe49d1004 || (third & 0xfffff000) == 0xe59f1000;
	}
	return 0;
}

static void sw_arm_decode_either(const sw_u8 *code, unsigned size, sw_addr pc,
				 struct sw_instruction *instruction)
{
	if (pc & SW_THUMB)
		sw_thumb_decode(code, size, pc - SW_THUMB, instruction);
	else
		sw_arm_decode(code, size, pc, instruction);
}

SW_API const struct sw_cpu *sw_cpu_arm(void)
{
	static const char *const names[] = { "r0",  "r1", "r2", "r3", "r4",  "r5",
					     "r6",  "r7", "r8", "r9", "r10", "r11",
					     "r12", "sp", "lr", "pc", "cpsr" };
	/* APCS comes before gcc's: what it has at fp is its own pc, which may follow a call. */
	static const struct sw_record_layout records[] = {
		{ SW_ARM_R11, 0, -12, -4, 4 },	   /* APCS */
		{ SW_ARM_R11, 0, -4, 0, 4 },	   /* gcc */
		{ SW_ARM_R11, 0, 0, 4, 8 },	   /* clang */
		{ SW_R7, SW_THUMB, 0, 4, 8 },	   /* clang */
		{ SW_ARM_R11, SW_THUMB, 0, 4, 8 }, /* clang with -mframe-chain=aapcs */
	};
	static const struct sw_cpu cpu = {
		.name = "arm",
		.register_names = names,
		.address_mask = 0xffffffff,
		.callee_saved = (1U << SW_ARM_IP) - (1U << SW_R4),
		.elf_machine = SW_MACHINE_ARM,
		.word_size = 4,
		.register_count = SW_COUNT(names),
		.value_count = SW_ARM_PC,
		.sp = SW_ARM_SP,
		.fp = SW_ARM_R11,
		.return_column = SW_ARM_LR,
		.call_alignment_mask = 7,
		.mode_mask = SW_THUMB,
		.status_register = SW_ARM_CPSR,
		.status_mode_flag = SW_ARM_CPSR_THUMB,
		.pops_pc = 1,
		.frame_pointers = 1U << SW_R7 | 1U << SW_ARM_R11,
		.records = records,
		.record_count = SW_COUNT(records),
		.entry_rule = sw_arm_entry_rule,
		.frame_record_rule = sw_arm_frame_record_rule,
		.ends_in_call = sw_arm_ends_in_call,
		.ends_in_probed_call = sw_arm_ends_in_probed_call,
		.sigreturn_rule = sw_arm_sigreturn_rule,
		.has_link = 1,
		.decode = sw_arm_decode_either,
		.is_outermost = sw_arm_is_outermost,
	};

	return &cpu;
}
