/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Walks by rules, on hand-made stacks. Each test builds its stack from the outermost frame in. */
#include <string.h>

#include "machine.h"
#include "testsuite/unit/report.h"

#define TABLE SW_METHOD_TABLE
#define INTERRUPTED (SW_METHOD_INTERRUPT | SW_MARK_EXACT_PC)

static struct outcome outcome;
static sw_addr outermost;

static void begin(void)
{
	reset_machine();
	outermost = add_outermost();
	push(outermost);
}

/* Adds a function with a frame of two words, and has it make its call. */
static sw_addr call_through_plain_frame(void)
{
	sw_addr pc = add_caller(SW_RSP, 16);

	reserve(1);
	push(pc);
	return pc;
}

static sw_addr add_leaf(void)
{
	return add_caller(SW_RSP, 8);
}

static void test_methods(void)
{
	sw_addr orc, record, plain;

	begin();
	orc = call_through_plain_frame();
	function_at(orc)->method = SW_METHOD_ORC;
	REGISTER(SW_RBP) = push(0);
	record = add_caller(SW_RBP, 16);
	add_save(record, SW_RBP, -16);
	function_at(record)->method = SW_METHOD_FRAME_RECORD;
	reserve(4);
	push(record);
	plain = call_through_plain_frame();
	check_walk("each frame names the source of the rule that found it", add_leaf(), false,
		   SW_STOP_COMPLETE,
		   CALLERS({ plain, TABLE }, { record, TABLE }, { orc, SW_METHOD_FRAME_RECORD },
			   { outermost, SW_METHOD_ORC }));
}

static void test_limits_and_cache(void)
{
	sw_addr recursive;

	begin();
	recursive = add_caller(SW_RSP, 8);
	for (unsigned i = 0; i < 100; i++)
		push(recursive);
	machine.registers.pc = add_leaf();
	start_walk(&outcome, true, false);
	walk_to(&outcome, 101);
	check("a limit one short is the depth limit",
	      outcome.frames.count == 101 && sw_walk_status(&outcome.walk) == SW_STOP_DEPTH);
	walk_to(&outcome, 102);
	check("a stack that just fits is complete",
	      outcome.pcs[101] == outermost && sw_walk_status(&outcome.walk) == SW_STOP_COMPLETE);
	check("cached frames need no look-up",
	      machine.rule_lookups == 3 && sw_cache_find(&machine.cache, recursive));

	function_at(recursive)->flags = SW_CODE_TRANSIENT;
	machine.cache = (struct sw_rule_cache){ 0 };
	start_walk(&outcome, true, false);
	walk_to(&outcome, MAX_FRAMES);
	check("transient code is not cached",
	      outcome.frames.count == 102 && !sw_cache_find(&machine.cache, recursive));
}

static void test_stops(void)
{
	sw_addr middle, leaf, slot;

	begin();
	middle = call_through_plain_frame();
	slot = REGISTER(SW_RSP);
	leaf = add_leaf();
	rule_at(middle)->cfa.offset = 1 << 20;
	check_walk("a frame that runs off the stack", leaf, true, SW_STOP_UNREADABLE,
		   CALLERS({ middle, TABLE }));
	rule_at(middle)->cfa = (struct sw_cfa){ .base = SW_RAX, .offset = 24 };
	REGISTER(SW_RAX) = slot;
	check_walk("a CFA from a scratch register, across a call of a bare leaf", leaf, false,
		   SW_STOP_COMPLETE, CALLERS({ middle, TABLE }, { outermost, TABLE }));
	add_save(leaf, SW_RBX, -16);
	check_walk("a CFA from a register that the callee lost", leaf, false, SW_STOP_LOST_REGISTER,
		   CALLERS({ middle, TABLE }));
	sw_rule_init(rule_at(middle), SW_RULE_UNSUPPORTED);
	check_walk("an unsupported rule", leaf, false, SW_STOP_UNSUPPORTED,
		   CALLERS({ middle, TABLE }));
	sw_rule_init(rule_at(middle), SW_RULE_NONE);
	check_walk("no rule", leaf, false, SW_STOP_NO_DATA, CALLERS({ middle, TABLE }));
	start_walk(&outcome, true, false);
	walk_to(&outcome, MAX_FRAMES);
	check("the gap's site is the call", outcome.walk.gap_site == middle - 1);

	function_at(middle)->flags = SW_CODE_OTHER_SIDE;
	check_walk("a return into the other side", leaf, true, SW_STOP_BAD_RETURN, NO_CALLERS);
	*word_at(slot) = 0x1234567;
	check_walk("a return address outside all code", leaf, true, SW_STOP_BAD_RETURN, NO_CALLERS);
	*word_at(slot) = 0;
	check_walk("a return address of zero", leaf, true, SW_STOP_BAD_RETURN, NO_CALLERS);
	*word_at(slot) = add_caller(SW_RSP, 32) - 4;
	check_walk("a return address after no call", leaf, true, SW_STOP_BAD_RETURN, NO_CALLERS);
}

static void test_vetting(void)
{
	sw_addr middle, leaf, planted, slot;

	begin();
	middle = call_through_plain_frame();
	slot = REGISTER(SW_RSP);
	planted = add_leaf() - 8;
	add_leaf();
	leaf = add_leaf();
	machine.code[middle - 2 - CODE_START] = 0xcc;
	check_walk("a breakpoint on the call", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ middle, TABLE }, { outermost, TABLE }));
	machine.code[middle - 2 - CODE_START] = 0x90;
	function_at(middle)->flags = SW_CODE_TRUSTED;
	check_walk("trusted code needs no call", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ middle, TABLE }, { outermost, TABLE }));
	function_at(middle)->flags = 0;
	function_at(middle)->unreadable = true;
	check_walk("unreadable code with a frame", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ middle, TABLE }, { outermost, TABLE }));
	function_at(middle)->unreadable = false;

	*word_at(slot) = planted;
	check_walk("the start of just any function ends no stack", leaf, false, SW_STOP_BAD_RETURN,
		   NO_CALLERS);
	memcpy(machine.code + (planted - CODE_START), (const sw_u8[]){ 0x48, 0x89, 0xdc }, 3);
	check_walk("a planted address ends a coroutine", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ planted, TABLE | SW_MARK_EXACT_PC }));
	function_at(planted)->unreadable = true;
	check_walk("unreadable code that may be planted", leaf, false, SW_STOP_UNREADABLE_CODE,
		   NO_CALLERS);
}

static void test_cycles(void)
{
	sw_addr looping, leaf;

	begin();
	looping = add_caller(SW_RBP, 16);
	add_save(looping, SW_RBP, -16);
	push(looping);
	REGISTER(SW_RBP) = reserve(1);
	*word_at(REGISTER(SW_RBP)) = REGISTER(SW_RBP);
	check_walk("a frame record that points at itself", looping, true, SW_STOP_NO_PROGRESS,
		   CALLERS({ looping, TABLE }));

	begin();
	leaf = add_leaf();
	rule_at(leaf)->return_address =
		(struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS, .base = SW_RBX };
	machine.registers.pc = REGISTER(SW_RBX) = leaf;
	start_walk(&outcome, true, true);
	walk_to(&outcome, MAX_FRAMES);
	check("a return address that never changes",
	      outcome.walk.stop == SW_STOP_NO_PROGRESS &&
		      outcome.frames.count == SW_MAX_DESCENTS + 1);
}

static void test_stack_switch(void)
{
	sw_addr switcher;

	reset_machine();
	REGISTER(SW_RSP) -= HIGH_STACK - LOW_STACK;
	outermost = add_outermost();
	push(outermost);
	REGISTER(SW_RBP) = push(0);
	switcher = add_caller(SW_RBP, 16);
	add_save(switcher, SW_RBP, -16);
	REGISTER(SW_RSP) += HIGH_STACK - LOW_STACK;
	push(switcher);
	check_walk("a frame pointer that leads down to another stack", add_leaf(), false,
		   SW_STOP_COMPLETE, CALLERS({ switcher, TABLE }, { outermost, TABLE }));
}

static void test_replay(void)
{
	sw_addr resolver, saver, plain, leaf, saved;

	begin();
	resolver = add_caller(SW_RBX, 32);
	REGISTER(SW_RBX) = reserve(3);
	reserve(40);
	push(resolver);
	saver = call_through_plain_frame();
	add_save(saver, SW_RBX, -16);
	saved = *word_at(REGISTER(SW_RSP) + 8) = REGISTER(SW_RBX);
	REGISTER(SW_RBX) = 0xbad;
	plain = call_through_plain_frame();
	leaf = add_leaf();
	check_walk("a CFA from rbx in a middle frame", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ plain, TABLE }, { saver, TABLE }, { resolver, TABLE },
			   { outermost, TABLE }));

	start_walk(&outcome, true, false);
	walk_to(&outcome, 4);
	check("a frame's registers, after cached steps",
	      outcome.walk.anchor.lag &&
		      sw_walk_registers(&outcome.walk)->values[SW_RBX] == saved &&
		      !sw_register_known(&outcome.walk.anchor.registers, SW_RAX));
	start_walk(&outcome, true, false);
	walk_to(&outcome, 4);
	*word_at(REGISTER(SW_RSP)) = 0;
	check("no registers once the stack has changed", !sw_walk_registers(&outcome.walk));
	*word_at(REGISTER(SW_RSP)) = plain;

	rule_at(plain)->flags = SW_RULE_FP_ONLY;
	rule_at(saver)->save_count = 0;
	check_walk("a source that tracks only fp loses rbx", leaf, false, SW_STOP_LOST_REGISTER,
		   CALLERS({ plain, TABLE }, { saver, TABLE }, { resolver, TABLE }));
}

static void test_rule_kinds(void)
{
	sw_addr leaf, cfa;
	const struct frame *callers;

	begin();
	callers = CALLERS({ outermost, TABLE });
	cfa = REGISTER(SW_RSP) + 8;
	leaf = add_leaf();
	push(cfa - 24);
	reserve(5);
	rule_at(leaf)->cfa = (struct sw_cfa){ 40, 24, SW_CFA_LOAD, SW_RSP, 0, 0 };
	check_walk("a loaded CFA", leaf, false, SW_STOP_COMPLETE, callers);
	REGISTER(SW_R9) = 4;
	rule_at(leaf)->cfa = (struct sw_cfa){ 8, 24, SW_CFA_INDEXED_LOAD, SW_RSP, SW_R9, 8 };
	check_walk("a CFA loaded by index", leaf, false, SW_STOP_COMPLETE, callers);

	rule_at(leaf)->cfa = (struct sw_cfa){ 8, 8, SW_CFA_PLT, SW_RSP, 0, 11 };
	REGISTER(SW_RSP) = cfa - 8;
	check_walk("a PLT stub before its push", leaf, false, SW_STOP_COMPLETE, callers);
	reserve(1);
	check_walk("a PLT stub after its push", leaf + 1, false, SW_STOP_COMPLETE, callers);

	machine.cpu.signature_mask = 0xffULL << 48;
	*word_at(cfa - 8) |= 0x5aULL << 48;
	rule_at(leaf)->cfa = (struct sw_cfa){ .base = SW_RSP, .offset = 16 };
	rule_at(leaf)->flags = SW_RULE_SIGNED_RETURN;
	check_walk("a signed return address", leaf, false, SW_STOP_COMPLETE, callers);

	REGISTER(SW_RSP) = cfa;
	REGISTER(SW_RDI) = outermost;
	rule_at(leaf)->cfa.offset = 0;
	rule_at(leaf)->return_address =
		(struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS, .base = SW_RDI };
	check_walk("a return address in a register", leaf, false, SW_STOP_COMPLETE, callers);
}

/* Pushes the kernel's signal frame, and returns the address of its struct sigcontext. */
static sw_addr push_signal_frame(sw_addr restorer, sw_addr pc, sw_addr sp)
{
	sw_addr context = reserve(32) + 40;

	*word_at(context + 15 * 8ULL) = sp;
	*word_at(context + 16 * 8ULL) = pc;
	push(restorer);
	return context;
}

static void test_signals(const char *name, sw_addr thread_stack, sw_addr handler_stack)
{
	sw_addr interrupted, restorer, handler, sp;

	begin();
	REGISTER(SW_RSP) = thread_stack + STACK_SIZE;
	sp = push(outermost);
	interrupted = add_leaf() - 10; /* its first byte: one less is another function */
	restorer = CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05");
	REGISTER(SW_RSP) = handler_stack + STACK_SIZE;
	push_signal_frame(restorer, interrupted, sp);
	handler = call_through_plain_frame();
	check_walk(name, add_leaf(), false, SW_STOP_COMPLETE,
		   CALLERS({ handler, TABLE }, { restorer, TABLE | SW_MARK_EXACT_PC },
			   { interrupted, INTERRUPTED }, { outermost, TABLE }));
}

static void test_odd_signal_frames(void)
{
	sw_addr restorer, leaf, user, context;

	begin();
	restorer = CODE("\xb8\x0f\0\0\0\x0f\x05");
	leaf = add_leaf();
	user = add_leaf();
	function_at(user)->flags = SW_CODE_OTHER_SIDE;
	context = push_signal_frame(restorer, user, LOW_STACK);
	check_walk("an interrupt from the other side ends the stack", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ restorer, TABLE | SW_MARK_EXACT_PC }));

	*word_at(context + 15 * 8ULL) = REGISTER(SW_RSP);
	*word_at(context + 16 * 8ULL) = leaf;
	start_walk(&outcome, true, true);
	walk_to(&outcome, MAX_FRAMES);
	check("a cycle through a signal frame",
	      outcome.walk.stop == SW_STOP_NO_PROGRESS &&
		      outcome.frames.count <= 2 * (SW_MAX_DESCENTS + 1));
}

static void hook(unsigned index)
{
	machine.hooks[index].slot = REGISTER(SW_RSP);
	machine.hooks[index].pc = *word_at(REGISTER(SW_RSP));
	*word_at(REGISTER(SW_RSP)) = TRAMPOLINE;
}

static void test_hooks(void)
{
	sw_addr resolver, first, second, leaf;

	begin();
	hook(0);
	resolver = add_caller(SW_RBX, 16);
	REGISTER(SW_RBX) = reserve(1);
	push(resolver);
	first = call_through_plain_frame();
	hook(1);
	second = call_through_plain_frame();
	leaf = add_leaf();
	check_walk("return hooks, also under a replay", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ second, TABLE }, { first, TABLE | SW_MARK_HOOKED },
			   { resolver, TABLE }, { outermost, TABLE | SW_MARK_HOOKED }));
	machine.hooks[1].slot = 0;
	check_walk("a hook with no record", leaf, true, SW_STOP_LOST_HOOK,
		   CALLERS({ second, TABLE }));
}

static void test_pc_on_hook(void)
{
	static struct outcome outcome;
	sw_addr caller;

	begin();
	caller = call_through_plain_frame();
	hook(0);
	REGISTER(SW_RSP) += 8;
	machine.registers.pc = TRAMPOLINE;
	start_walk(&outcome, true, false);
	walk_to(&outcome, MAX_FRAMES);
	check("execution has just returned to a hook",
	      outcome.frames.count == 2 && outcome.pcs[0] == caller &&
		      outcome.marks[0] == (SW_METHOD_REGISTERS | SW_MARK_HOOKED) &&
		      outcome.pcs[1] == outermost);
}

static void test_hidden_frames(void)
{
	sw_addr hidden, shown, leaf;

	begin();
	shown = call_through_plain_frame();
	hidden = add_leaf();
	function_at(hidden)->flags = SW_CODE_HIDDEN;
	for (unsigned i = 0; i < SW_MAX_HIDDEN_FRAMES; i++)
		push(hidden);
	leaf = add_leaf();
	check_walk("hidden frames are walked but not shown", leaf, false, SW_STOP_COMPLETE,
		   CALLERS({ shown, TABLE }, { outermost, TABLE }));
	push(hidden);
	check_walk("too many hidden frames", leaf, true, SW_STOP_NO_PROGRESS, NO_CALLERS);
}

int main(void)
{
	test_methods();
	test_limits_and_cache();
	test_stops();
	test_vetting();
	test_cycles();
	test_stack_switch();
	test_replay();
	test_rule_kinds();
	test_signals("a handler's stack below the thread's", HIGH_STACK, LOW_STACK);
	test_signals("a handler's stack above the thread's", LOW_STACK, HIGH_STACK);
	test_odd_signal_frames();
	test_hooks();
	test_pc_on_hook();
	test_hidden_frames();
	return 0;
}
