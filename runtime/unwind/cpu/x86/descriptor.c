/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The descriptors of x86_64 and i386. */
#include "descriptor.h"

#define SW_X86_BREAKPOINT 0xcc
#define SW_X86_CALL_DIRECT 0xe8
#define SW_X86_GROUP_5 0xff
#define SW_X86_LONGEST_CALL 7 /* without prefixes */

static void sw_x86_entry_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->cfa.base = cpu->sp;
	rule->cfa.offset = cpu->word_size;
	rule->return_address = sw_at_cfa(0, -cpu->word_size);
}

static void sw_x86_frame_record_rule(const struct sw_cpu *cpu, struct sw_rule *rule)
{
	sw_x86_entry_rule(cpu, rule);
	rule->flags = SW_RULE_FP_ONLY;
	rule->cfa.base = cpu->fp;
	rule->cfa.offset = 2 * cpu->word_size;
	rule->saves[rule->save_count++] = sw_at_cfa(cpu->fp, -2 * cpu->word_size);
}

static sw_bool sw_x86_ends_coroutine(const sw_u8 *code, unsigned size)
{
	static const sw_u8 starts[][3] = {
		{ 0x48, 0x89, 0xdc }, /* glibc: mov %rbx, %rsp */
		{ 0x8d, 0x24, 0x9c }, /* glibc on i386: lea (%esp, %ebx, 4), %esp */
		{ 0x48, 0x8b, 0x3b }, /* libucontext: mov (%rbx), %rdi */
		{ 0x48, 0x31, 0xff }, /* Boost.Context: xor %rdi, %rdi */
	};
	const unsigned endbr_size =
		size >= 4 && code[0] == 0xf3 && code[1] == 0x0f && code[2] == 0x1e ? 4 : 0;

	code += endbr_size;
	for (unsigned i = 0; size >= endbr_size + sizeof(*starts) && i < SW_COUNT(starts); i++)
		if (code[0] == starts[i][0] && code[1] == starts[i][1] && code[2] == starts[i][2])
			return 1;
	return 0;
}

/* Would the `length` bytes at `call` be one indirect call, given the right opcode in front? */
static sw_bool sw_x86_has_call_operand(const sw_u8 *call, unsigned length)
{
	unsigned mode = call[1] >> 6, base = call[1] & 7, expected = 2;

	if ((call[1] >> 3 & 7) != 2)
		return 0;
	if (mode != 3 && base == 4) {
		if (length < 3)
			return 0;
		base = call[2] & 7;
		expected++;
	}
	if (mode == 1)
		expected += 1;
	else if (mode == 2 || (mode == 0 && base == 5))
		expected += 4;
	return length == expected;
}

static sw_bool sw_x86_ends_in(const sw_u8 *end, unsigned size, sw_u8 direct, sw_u8 indirect)
{
	if (size >= 5 && end[-5] == direct)
		return 1;
	for (unsigned length = 2; length <= SW_X86_LONGEST_CALL && length <= size; length++)
		if (*(end - length) == indirect && sw_x86_has_call_operand(end - length, length))
			return 1;
	return 0;
}

static sw_bool sw_x86_ends_in_call(const sw_u8 *end, unsigned size, unsigned mode)
{
	(void)mode;
	return sw_x86_ends_in(end, size, SW_X86_CALL_DIRECT, SW_X86_GROUP_5);
}

static sw_bool sw_x86_ends_in_probed_call(const sw_u8 *end, unsigned size, unsigned mode)
{
	(void)mode;
	return sw_x86_ends_in(end, size, SW_X86_BREAKPOINT, SW_X86_BREAKPOINT);
}

/* The code of a signal trampoline, and where its frame has the interrupted registers. */
struct sw_x86_sigreturn {
	sw_u8 code[9];
	sw_u8 code_size;
	sw_u8 context_offset; /* of struct sigcontext from sp */
};

/* The word of struct sigcontext that holds each register, the pc last. */
static const sw_u8 sw_x86_64_context_words[] = { 13, 12, 14, 11, 9, 8, 10, 15, 0,
						 1,  2,	 3,  4,	 5, 6, 7,  16 };
static const sw_u8 sw_i386_context_words[] = { 11, 10, 9, 8, 7, 6, 5, 4, 14 };

static sw_bool sw_x86_match_sigreturn(const struct sw_cpu *cpu, const sw_u8 *context_words,
				      const struct sw_x86_sigreturn *form, const sw_u8 *code,
				      unsigned size, struct sw_rule *rule)
{
	if (size < form->code_size)
		return 0;
	for (unsigned i = 0; i < form->code_size; i++)
		if (code[i] != form->code[i])
			return 0;
	sw_rule_init(rule, SW_RULE_FRAME);
	rule->flags = SW_RULE_INTERRUPT;
	rule->cfa.base = cpu->sp;
	rule->cfa.offset = form->context_offset;
	for (unsigned i = 0; i < cpu->return_column; i++)
		rule->saves[rule->save_count++] = sw_at_cfa(i, context_words[i] * cpu->word_size);
	rule->return_address = sw_at_cfa(0, context_words[cpu->return_column] * cpu->word_size);
	return 1;
}

static sw_bool sw_x86_64_sigreturn_rule(const sw_u8 *code, unsigned size, struct sw_rule *rule)
{
	static const struct sw_x86_sigreturn forms[] = {
		{ { 0x48, 0xc7, 0xc0, 15, 0, 0, 0, 0x0f, 0x05 }, 9, 40 }, /* mov $15,%rax */
		{ { 0xb8, 15, 0, 0, 0, 0x0f, 0x05 }, 7, 40 },		  /* mov $15,%eax */
	};

	for (unsigned i = 0; i < SW_COUNT(forms); i++)
		if (sw_x86_match_sigreturn(sw_cpu_x86_64(), sw_x86_64_context_words, &forms[i],
					   code, size, rule))
			return 1;
	return 0;
}

static sw_bool sw_i386_sigreturn_rule(const sw_u8 *code, unsigned size, struct sw_rule *rule)
{
	static const struct sw_x86_sigreturn forms[] = {
		{ { 0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80 }, 8, 4 }, /* sigreturn */
		{ { 0xb8, 173, 0, 0, 0, 0xcd, 0x80 }, 7, 160 },	    /* rt_sigreturn */
	};

	for (unsigned i = 0; i < SW_COUNT(forms); i++)
		if (sw_x86_match_sigreturn(sw_cpu_i386(), sw_i386_context_words, &forms[i], code,
					   size, rule))
			return 1;
	return 0;
}

/* mov $NUMBER,%eax; syscall; test %rax,%rax; jl error; jz child; ret */
static sw_bool sw_x86_64_is_clone(const sw_u8 *call)
{
	enum { CLONE = 56, CLONE3 = 435 };
	sw_u32 number = sw_code_word(call - 4);

	return call[-5] == 0xb8 && (number == CLONE || number == CLONE3) &&
	       sw_code_halfword(call) == 0x050f && sw_code_word(call + 2) == 0x7cc08548 &&
	       call[7] == 0x74 && call[9] == 0xc3;
}

static unsigned sw_x86_64_clone_result(const sw_u8 *at)
{
	static const sw_u8 instructions[] = { 0, 2, 5, 7, 9 };

	for (unsigned i = 0; i < SW_COUNT(instructions); i++)
		if (sw_x86_64_is_clone(at - instructions[i]))
			return SW_RAX;
	return SW_NO_REGISTER;
}

SW_API const struct sw_cpu *sw_cpu_x86_64(void)
{
	static const char *const names[] = { "rax", "rdx", "rcx", "rbx", "rsi", "rdi",
					     "rbp", "rsp", "r8",  "r9",	 "r10", "r11",
					     "r12", "r13", "r14", "r15", "rip" };
	static const struct sw_cpu cpu = {
		.name = "x86_64",
		.register_names = names,
		.address_mask = ~(sw_addr)0,
		.callee_saved = 1U << SW_RBX | 1U << SW_RBP | 1U << SW_R12 | 1U << SW_R13 |
				1U << SW_R14 | 1U << SW_R15,
		.elf_machine = SW_MACHINE_X86_64,
		.word_size = 8,
		.register_count = SW_COUNT(names),
		.value_count = SW_RIP,
		.sp = SW_RSP,
		.fp = SW_RBP,
		.return_column = SW_RIP,
		.call_alignment_mask = 15,
		.entry_rule = sw_x86_entry_rule,
		.frame_record_rule = sw_x86_frame_record_rule,
		.ends_coroutine = sw_x86_ends_coroutine,
		.ends_in_call = sw_x86_ends_in_call,
		.ends_in_probed_call = sw_x86_ends_in_probed_call,
		.sigreturn_rule = sw_x86_64_sigreturn_rule,
		.decode = sw_x86_64_decode,
		.clone_result = sw_x86_64_clone_result,
	};

	return &cpu;
}

SW_API const struct sw_cpu *sw_cpu_i386(void)
{
	static const char *const names[] = { "eax", "ecx", "edx", "ebx", "esp",
					     "ebp", "esi", "edi", "eip" };
	static const struct sw_cpu cpu = {
		.name = "i386",
		.register_names = names,
		.address_mask = 0xffffffff,
		.callee_saved = 1U << SW_EBX | 1U << SW_EBP | 1U << SW_ESI | 1U << SW_EDI,
		.elf_machine = SW_MACHINE_I386,
		.word_size = 4,
		.register_count = SW_COUNT(names),
		.value_count = SW_EIP,
		.sp = SW_ESP,
		.fp = SW_EBP,
		.return_column = SW_EIP,
		.call_alignment_mask = 15,
		.entry_rule = sw_x86_entry_rule,
		.frame_record_rule = sw_x86_frame_record_rule,
		.ends_coroutine = sw_x86_ends_coroutine,
		.ends_in_call = sw_x86_ends_in_call,
		.ends_in_probed_call = sw_x86_ends_in_probed_call,
		.sigreturn_rule = sw_i386_sigreturn_rule,
		.decode = sw_i386_decode,
	};

	return &cpu;
}
