/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "rules.h"

#include "../../runtime/unwind/cpu/x86/descriptor.h"

enum role {
	ORDINARY,
	OUTERMOST,
	INTERRUPTS,   /* a signal handler has made it look as if the interrupted code called it */
	CALLS_BY_RDI, /* on the system stack */
	CALLS_BY_RAX, /* C, on the system stack */
	GROWS_STACK,  /* all its calls are on the system stack */
	KEEPS_SP_IN_R12
};

static sw_bool is_named(const struct sw_go_function *function, const char *wanted)
{
	const char *name = function->name;

	while (*name && *name == *wanted)
		name++, wanted++;
	return *name == *wanted;
}

static enum role role_of(const struct sw_go_function *function)
{
	/* Neither mcall nor a preemption returns: the thread goes on to another goroutine. */
	static const struct {
		const char *name;
		enum role role;
	} roles[] = {
		{ "runtime.goexit", OUTERMOST },	   { "runtime.mstart", OUTERMOST },
		{ "runtime.rt0_go", OUTERMOST },	   { "runtime.mcall", OUTERMOST },
		{ "runtime.gopreempt_m", OUTERMOST },	   { "runtime.preemptPark", OUTERMOST },
		{ "runtime.sigpanic", INTERRUPTS },	   { "runtime.sigpanic0", INTERRUPTS },
		{ "runtime.asyncPreempt", INTERRUPTS },	   { "runtime.debugCallV2", INTERRUPTS },
		{ "runtime.systemstack", CALLS_BY_RDI },   { "runtime.asmcgocall", CALLS_BY_RAX },
		{ "runtime.morestack", GROWS_STACK },	   { "runtime.nanotime1", KEEPS_SP_IN_R12 },
		{ "runtime.walltime", KEEPS_SP_IN_R12 },   { "time.now", KEEPS_SP_IN_R12 },
		{ "runtime.vgetrandom1", KEEPS_SP_IN_R12 }
	};

	for (unsigned i = 0; i < SW_COUNT(roles); i++)
		if (is_named(function, roles[i].name))
			return roles[i].role;
	return ORDINARY;
}

/* How many bytes of the code come before the end of the first such instruction, or 0. */
static sw_size end_of_first(struct sw_cursor code, sw_u64 instruction, unsigned size)
{
	for (sw_size offset = 0; offset + size <= sw_cursor_left(&code); offset++) {
		struct sw_cursor at = sw_cursor_over(code.next + offset, size);

		if (sw_cursor_unsigned(&at, size) == instruction)
			return offset + size;
	}
	return 0;
}

static sw_bool is_x86_64(const struct sw_cpu *cpu)
{
	return !sw_has_link(cpu) && cpu->word_size == 8;
}

void sw_go_study_function(struct sw_go_rules *rules, const struct sw_go_function *function,
			  struct sw_cursor code)
{
	/*
	 * cmp OFFSET(%rbx), %rax. The other fields that it compares are near enough for a shorter
	 * form.
	 */
	const sw_size offset = is_x86_64(rules->cpu) && is_named(function, "runtime.systemstack")
				       ? end_of_first(code, 0x833b48, 3)
				       : 0;

	if (offset && sw_cursor_skip(&code, offset))
		rules->curg_offset = (sw_s32)sw_cursor_u32(&code);
}

static void make_frame_rule(const struct sw_cpu *cpu, sw_s32 size, struct sw_rule *rule)
{
	cpu->entry_rule(cpu, rule);
	rule->cfa.offset += size;
	if (size && sw_has_link(cpu))
		rule->return_address = sw_at_cfa(0, -size);
}

/* Those bytes of a function, counted from its start, that have a rule of their own. */
struct exception {
	sw_size start, end;
	sw_u8 cfa_kind;
};

static struct exception exception_of(const struct sw_go_rules *rules, enum role role,
				     struct sw_cursor code)
{
	sw_size end = 0, pad;

	if (!is_x86_64(rules->cpu))
		return (struct exception){ 0 };
	if (role == KEEPS_SP_IN_R12 && (end = end_of_first(code, 0xe48949, 3))) /* mov %rsp, %r12 */
		return (struct exception){ end, sw_cursor_left(&code), SW_CFA_REGISTER };
	if (role == CALLS_BY_RDI || role == CALLS_BY_RAX)
		end = end_of_first(code, role == CALLS_BY_RDI ? 0xd7ff : 0xd0ff, 2);
	/* Later releases call through a landing pad: mov %rdi, (%rsp); call */
	if (role == CALLS_BY_RAX && (pad = end_of_first(code, 0xe8243c8948, 5)))
		end = pad + 4;
	/* From the first instruction that loads sp: mov 0x38(%rbx), %rsp */
	if (role == GROWS_STACK)
		end = end_of_first(code, 0x38638b48, 4);
	if (!end || !rules->curg_offset)
		return (struct exception){ 0 };
	return role == GROWS_STACK
		       ? (struct exception){ end, sw_cursor_left(&code), SW_CFA_GOROUTINE }
		       : (struct exception){ end - 2, end + 1, SW_CFA_GOROUTINE };
}

/* A rule that names the caller's sp may lead to a stack at lower addresses. */
static void base_on_r12(struct sw_rule *rule)
{
	rule->cfa.base = SW_R12;
	rule->saves[rule->save_count++] =
		(struct sw_location){ .kind = SW_LOCATION_CFA_PLUS, .target = SW_RSP };
}

static void make_exceptional_rule(const struct sw_go_rules *rules, enum role role,
				  struct exception exception, sw_s32 size, struct sw_rule *rule)
{
	make_frame_rule(rules->cpu, size, rule);
	if (exception.cfa_kind == SW_CFA_GOROUTINE)
		rule->cfa = (struct sw_cfa){ rules->curg_offset, rule->cfa.offset,
					     SW_CFA_GOROUTINE,	 SW_R14,
					     SW_GO_G_M / 8,	 SW_GO_G_SCHED_SP };
	else if (size)
		base_on_r12(rule);
	/* The sp that is saved is the caller's, and what lies below does not move with the stack.
	 */
	if (role == GROWS_STACK) {
		rule->cfa.addend = 0;
		rule->return_address = (struct sw_location){ .kind = SW_LOCATION_GOROUTINE_PC };
	}
}

static void make_usual_rule(const struct sw_go_rules *rules, const struct sw_go_function *function,
			    enum role role, sw_s32 size, struct sw_rule *rule)
{
	/* With a link register, an interruption also pushes that, which no rule here restores. */
	if (role == OUTERMOST) {
		sw_rule_init(rule, SW_RULE_END);
	} else if (((function->flags & SW_GO_WRITES_SP) &&
		    (role != KEEPS_SP_IN_R12 || !is_x86_64(rules->cpu))) ||
		   (role == INTERRUPTS && sw_has_link(rules->cpu))) {
		sw_rule_init(rule, SW_RULE_UNSUPPORTED);
	} else {
		make_frame_rule(rules->cpu, size, rule);
		if (role == INTERRUPTS)
			rule->flags |= SW_RULE_INTERRUPT;
	}
}

void sw_go_add_rules(struct sw_go_rules *rules, const struct sw_go_table *table,
		     const struct sw_go_function *function, struct sw_cursor code)
{
	const enum role role = role_of(function);
	const struct exception exception = exception_of(rules, role, code);
	struct sw_go_values sizes = sw_go_values(table, function, function->frame_sizes);
	struct sw_rule rule;

	if (role == KEEPS_SP_IN_R12 && !exception.end)
		return;
	while (sw_go_next_value(&sizes) && sizes.value >= 0 && sizes.value < 1 << 30) {
		for (sw_addr pc = sizes.start; pc < sizes.end;) {
			const sw_size offset = (sw_size)(pc - function->start);
			const sw_bool is_exception =
				offset >= exception.start && offset < exception.end;

			if (is_exception)
				make_exceptional_rule(rules, role, exception, sizes.value, &rule);
			else
				make_usual_rule(rules, function, role, sizes.value, &rule);
			rules->add_row(rules, pc, &rule);
			pc = offset >= exception.end
				     ? sizes.end
				     : function->start +
					       (is_exception ? exception.end : exception.start);
		}
		sizes.start = sizes.end;
	}
	sw_rule_init(&rule, SW_RULE_NONE);
	if (sizes.has_begun)
		rules->add_row(rules, sizes.start, &rule);
}
