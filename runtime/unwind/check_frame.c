/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "check_frame.h"
#include "call_site.h"

/* The code around a return address that may show it to be the outermost. */
#define SW_BEFORE_OUTERMOST 72
#define SW_AFTER_OUTERMOST 8

enum sw_evidence { SW_FOLLOWS_CALL, SW_FOLLOWS_NO_CALL, SW_CODE_UNREADABLE };

static enum sw_evidence sw_check_call(struct sw_walk *walk)
{
	struct sw_call_site site;
	const sw_u8 *end;

	if (!sw_read_call_site(walk, walk->frame.pc, &site))
		return SW_CODE_UNREADABLE;
	end = site.code + site.size;
	/* Padding between functions may consist of breakpoints, but it has no rule. */
	if (sw_is_call(walk->given.cpu, &site) ||
	    (walk->frame.rule.kind != SW_RULE_NONE &&
	     walk->given.cpu->ends_in_probed_call(end, site.size, site.mode)))
		return SW_FOLLOWS_CALL;
	return site.size == SW_CODE_WINDOW ? SW_FOLLOWS_NO_CALL : SW_CODE_UNREADABLE;
}

/* Is this the rule of a function that has not yet touched the stack, or no longer does? */
static sw_bool sw_has_no_frame(const struct sw_cpu *cpu, const struct sw_rule *rule)
{
	return rule->kind == SW_RULE_FRAME && rule->cfa.kind == SW_CFA_REGISTER &&
	       rule->cfa.base == cpu->sp && rule->cfa.offset <= cpu->word_size;
}

SW_API sw_bool sw_is_sigreturn(struct sw_walk *walk, sw_addr pc)
{
	sw_u8 code[SW_CODE_WINDOW];

	return walk->given.cpu->sigreturn_rule(
		code, sw_read_code(walk, sw_pc_address(walk->given.cpu, pc), code, sizeof(code)),
		&walk->frame.rule);
}

/* Some libcs and Go describe their signal trampoline wrongly or not at all. */
static sw_bool sw_take_sigreturn_rule(struct sw_walk *walk)
{
	if (!sw_is_sigreturn(walk, walk->frame.pc))
		return 0;
	walk->frame.rule_origin = SW_ORIGIN_SIGRETURN;
	return 1;
}

static void sw_take_end_rule(struct sw_walk *walk)
{
	sw_rule_init(&walk->frame.rule, SW_RULE_END);
	walk->frame.rule_origin = SW_ORIGIN_END;
}

/* EHABI has no way to say that a stack ends. */
static SW_NOINLINE sw_bool sw_looks_outermost(struct sw_walk *walk)
{
	sw_addr address = sw_pc_address(walk->given.cpu, walk->frame.pc);
	sw_u8 code[SW_BEFORE_OUTERMOST + SW_AFTER_OUTERMOST];

	return walk->given.ops->read_bytes(walk, address - SW_BEFORE_OUTERMOST, code,
					   sizeof(code)) &&
	       walk->given.cpu->is_outermost(code + SW_BEFORE_OUTERMOST, SW_BEFORE_OUTERMOST,
					     SW_AFTER_OUTERMOST);
}

/*
 * Two threads return from clone, on different stacks, and no one rule fits both. So glibc ends the
 * FDE before the system call. The result tells the new thread, which has no caller, from the old.
 */
static SW_NOINLINE sw_bool sw_take_clone_rule(struct sw_walk *walk)
{
	const struct sw_registers *registers = &walk->anchor.registers;
	sw_u8 code[2 * SW_CODE_WINDOW];
	unsigned result;

	if (!walk->given.cpu->clone_result || walk->anchor.lag ||
	    !walk->given.ops->read_bytes(walk, walk->frame.pc - SW_CODE_WINDOW, code, sizeof(code)))
		return 0;
	result = walk->given.cpu->clone_result(code + SW_CODE_WINDOW);
	if (result == SW_NO_REGISTER || !sw_register_known(registers, result))
		return 0;
	walk->frame.rule_origin = registers->values[result] ? SW_ORIGIN_ENTRY : SW_ORIGIN_END;
	walk->frame.rule_method = SW_METHOD_CALL;
	sw_fetch_rule(walk);
	return 1;
}

/* Its rule does not tell: any function's start has the same, and so has all of a leaf. */
static SW_NOINLINE sw_bool sw_ends_coroutine(struct sw_walk *walk)
{
	sw_u8 code[SW_CODE_WINDOW];

	return walk->given.cpu->ends_coroutine &&
	       walk->given.cpu->ends_coroutine(
		       code, sw_read_code(walk, walk->frame.pc, code, sizeof(code)));
}

/*
 * For an address that follows no call. The kernel pushes that of a signal trampoline, and
 * makecontext that of the function which ends a coroutine. Anything else is junk.
 */
static enum sw_stop sw_check_pushed_without_call(struct sw_walk *walk)
{
	walk->frame.mark |= SW_MARK_EXACT_PC;
	if (sw_take_sigreturn_rule(walk))
		return SW_STOP_NONE;
	sw_fetch_rule(walk);
	if (walk->frame.rule.kind != SW_RULE_END && !sw_ends_coroutine(walk))
		return SW_STOP_BAD_RETURN;
	sw_take_end_rule(walk);
	return SW_STOP_NONE;
}

/* A rule from any other source may depend on more than the pc, and so is never cached. */
static void sw_take_compact_rule(struct sw_walk *walk)
{
	struct sw_frame *frame = &walk->frame;

	if (frame->rule_method == SW_METHOD_TABLE || frame->rule_method == SW_METHOD_ORC)
		frame->compact = sw_make_compact(walk->given.cpu, walk->given.cpu->fp, &frame->rule,
						 frame->rule_method);
}

static sw_bool sw_is_cacheable(const struct sw_walk *walk)
{
	return walk->given.cache &&
	       !(walk->frame.code.flags & (SW_CODE_HIDDEN | SW_CODE_TRANSIENT)) &&
	       sw_range_has(walk->frame.code.keys.range, walk->frame.pc, 1);
}

static enum sw_stop sw_check_return_address(struct sw_walk *walk)
{
	enum sw_evidence evidence = SW_FOLLOWS_CALL;
	sw_bool cacheable = sw_is_cacheable(walk);

	if (cacheable && sw_recall_rule(walk))
		return SW_STOP_NONE;
	sw_fetch_rule(walk);
	if (walk->frame.rule.kind == SW_RULE_NONE && sw_is_in_run(walk) && walk->run.trust)
		return SW_STOP_NONE; /* the survey of the run has checked it */
	if (!(walk->frame.code.flags & SW_CODE_TRUSTED))
		evidence = sw_check_call(walk);
	if (evidence != SW_FOLLOWS_CALL && (walk->frame.rule.flags & SW_RULE_INTERRUPT)) {
		/* The first address after a signal trampoline is none itself. */
		walk->frame.mark |= SW_MARK_EXACT_PC;
		sw_fetch_rule(walk);
		return walk->frame.rule.flags & SW_RULE_INTERRUPT ? SW_STOP_NONE
								  : SW_STOP_BAD_RETURN;
	}
	if (evidence == SW_FOLLOWS_NO_CALL)
		return sw_check_pushed_without_call(walk);
	/* With no frame here, the address may follow a `ret`. Only the code could tell. */
	if (evidence == SW_CODE_UNREADABLE && sw_has_no_frame(walk->given.cpu, &walk->frame.rule))
		return SW_STOP_UNREADABLE_CODE;
	/* With two instruction sets, what comes before a trampoline may well look like a call. */
	if (walk->frame.rule.kind == SW_RULE_NONE && sw_mode_mask(walk->given.cpu) &&
	    sw_take_sigreturn_rule(walk)) {
		walk->frame.mark |= SW_MARK_EXACT_PC;
		return SW_STOP_NONE;
	}
	if (walk->frame.rule.kind == SW_RULE_NONE && walk->given.cpu->is_outermost &&
	    sw_looks_outermost(walk))
		sw_take_end_rule(walk);
	sw_take_compact_rule(walk);
	if (cacheable && walk->frame.compact && evidence == SW_FOLLOWS_CALL)
		sw_cache_add(walk->given.cache, sw_walk_key(walk), walk->frame.compact);
	return SW_STOP_NONE;
}

/* Execution may stand anywhere, even outside all code after a call through a bad pointer. */
static enum sw_stop sw_check_exact_pc(struct sw_walk *walk, sw_bool executable)
{
	sw_bool cacheable = executable && !sw_has_link(walk->given.cpu) && sw_is_cacheable(walk);

	if (cacheable && sw_recall_rule(walk))
		return SW_STOP_NONE;
	if (!executable) {
		walk->frame.code = (struct sw_code){ .flags = 0 };
		sw_rule_init(&walk->frame.rule, SW_RULE_NONE);
		walk->frame.has_rule = 1;
		return SW_STOP_NONE;
	}
	sw_fetch_rule(walk);
	if (walk->frame.rule.kind == SW_RULE_NONE && !(walk->frame.code.flags & SW_CODE_TRUSTED) &&
	    (sw_take_sigreturn_rule(walk) || sw_take_clone_rule(walk)))
		return SW_STOP_NONE;
	/* With a link register the rule may miss a prologue, so an exact pc needs the emulator. */
	if (!sw_has_link(walk->given.cpu))
		sw_take_compact_rule(walk);
	if (cacheable && walk->frame.compact)
		sw_cache_add(walk->given.cache, sw_walk_key(walk), walk->frame.compact);
	return SW_STOP_NONE;
}

SW_API void sw_fetch_rule(struct sw_walk *walk)
{
	if (walk->frame.rule_origin == SW_ORIGIN_LOOKUP)
		walk->frame.rule_method =
			walk->given.ops->find_rule(walk, sw_walk_site(walk), &walk->frame.rule);
	else if (walk->frame.rule_origin == SW_ORIGIN_END)
		sw_rule_init(&walk->frame.rule, SW_RULE_END);
	else if (walk->frame.rule_origin == SW_ORIGIN_ENTRY)
		walk->given.cpu->entry_rule(walk->given.cpu, &walk->frame.rule);
	else if (!sw_is_sigreturn(walk, walk->frame.pc))
		sw_rule_init(&walk->frame.rule, SW_RULE_NONE);
	walk->frame.has_rule = 1;
}

/* An exact pc on a trampoline means that a function has just returned there, from below sp. */
static sw_bool sw_pass_return_hook(struct sw_walk *walk)
{
	sw_bool exact_pc = walk->frame.mark & SW_MARK_EXACT_PC;
	sw_addr slot =
		exact_pc ? walk->frame.sp - walk->given.cpu->word_size : walk->frame.return_slot;
	sw_addr pc = walk->frame.pc;

	if (!sw_unhook(walk, slot, walk->frame.sp, walk->frame.fp, &pc))
		return exact_pc;
	if (pc != walk->frame.pc) {
		walk->frame.pc = pc;
		walk->frame.return_slot = slot;
		walk->frame.mark = (sw_u8)((walk->frame.mark & ~SW_MARK_EXACT_PC) | SW_MARK_HOOKED);
	}
	return 1;
}

/* A signal trampoline may be the first thing in its mapping. */
static enum sw_stop sw_check_stray(struct sw_walk *walk)
{
	if (!walk->given.ops->find_code(walk, sw_pc_address(walk->given.cpu, walk->frame.pc),
					&walk->frame.code) ||
	    (walk->frame.code.flags & SW_CODE_OTHER_SIDE) || !sw_take_sigreturn_rule(walk))
		return SW_STOP_BAD_RETURN;
	walk->frame.mark |= SW_MARK_EXACT_PC;
	return SW_STOP_NONE;
}

SW_API enum sw_stop sw_check_frame(struct sw_walk *walk)
{
	sw_bool exact_pc, executable;

	sw_forget_rule(walk);
	walk->frame.compact = 0;
	if (!sw_pass_return_hook(walk))
		return SW_STOP_LOST_HOOK;
	exact_pc = walk->frame.mark & SW_MARK_EXACT_PC;
	executable = walk->given.ops->find_code(walk, sw_walk_site(walk), &walk->frame.code);
	if (executable && (walk->frame.code.flags & SW_CODE_OTHER_SIDE))
		return exact_pc ? SW_STOP_COMPLETE : SW_STOP_BAD_RETURN;
	if (exact_pc)
		return sw_check_exact_pc(walk, executable);
	return executable ? sw_check_return_address(walk) : sw_check_stray(walk);
}
