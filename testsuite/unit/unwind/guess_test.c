/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The fallback, on hand-assembled functions that have no rules. */
#include <string.h>

#include "machine.h"
#include "testsuite/unit/report.h"

#define BY_FP (SW_METHOD_FRAME_POINTER | SW_MARK_INEXACT)
#define BY_SNIFF (SW_METHOD_SNIFF | SW_MARK_INEXACT)
#define BY_TABLE_AGAIN (SW_METHOD_TABLE | SW_MARK_INEXACT)

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define PUSH_RBP "\x55"
#define MOV_RSP_RBP "\x48\x89\xe5"
#define SUB_24_RSP "\x48\x83\xec\x18"
#define ADD_24_RSP "\x48\x83\xc4\x18"
#define LEAVE "\xc9"
#define RET "\xc3"
#define NOP "\x90"
#define CALL_RAX "\xff\xd0"
#define JMP_RAX "\xff\xe0"

static struct outcome outcome;
static sw_addr outermost, caller;

/* The caller has a rule that needs its fp, so a walk is whole only if the guess recovered that. */
static void begin(void)
{
	reset_machine();
	outermost = add_outermost();
	push(outermost);
	REGISTER(SW_RBP) = push(0);
	caller = add_caller(SW_RBP, 16);
	add_save(caller, SW_RBP, -16);
	reserve(2);
	push(caller);
}

static void call_directly(sw_addr target)
{
	write_call(caller - 5, target);
}

/* A return address that some earlier call of `target` left behind. */
static sw_addr stale_call_of(sw_addr target)
{
	return write_call(add_caller(SW_RSP, 16) - 5, target);
}

static void check_guess(const char *name, sw_addr pc, unsigned mark)
{
	check_walk(name, pc, true, SW_STOP_NO_DATA,
		   CALLERS({ caller, mark }, { outermost, BY_TABLE_AGAIN }));
}

static void test_frame_pointer(void)
{
	sw_addr function, caller_fp, entry_sp;

	begin();
	function = CODE(ENDBR64 PUSH_RBP MOV_RSP_RBP SUB_24_RSP NOP LEAVE RET);
	caller_fp = REGISTER(SW_RBP);
	entry_sp = REGISTER(SW_RSP);
	check_guess("on endbr64", function, BY_SNIFF);
	check_guess("on the push of fp", function + 4, BY_SNIFF);
	push(caller_fp);
	check_guess("after the push of fp", function + 5, BY_SNIFF);
	REGISTER(SW_RBP) = REGISTER(SW_RSP);
	push(stale_call_of(function));
	reserve(2);
	check_guess("in the body of a function with a frame pointer", function + 12, BY_FP);
	check_walk("no guess unless allowed", function + 12, false, SW_STOP_NO_DATA, NO_CALLERS);

	start_walk(&outcome, true, false);
	walk_to(&outcome, MAX_FRAMES);
	outcome.walk.given.may_guess = true;
	walk_to(&outcome, MAX_FRAMES);
	check("guesses may be allowed later", outcome.frames.count == 3 &&
						      outcome.pcs[1] == caller &&
						      outcome.walk.stop == SW_STOP_COMPLETE);

	function_at(function)->unreadable = true;
	*word_at(REGISTER(SW_RBP) - 8) = 0;
	check_guess("a frame pointer in unreadable code", function + 12, BY_FP);
	function_at(function)->unreadable = false;

	REGISTER(SW_RBP) = caller_fp;
	REGISTER(SW_RSP) = entry_sp;
	check_guess("on the ret", function + 14, BY_SNIFF);
	machine.code[function - CODE_START] = 0xcc;
	check_guess("on a probe's breakpoint at the entry", function, BY_SNIFF);
}

static void test_no_frame_pointer(void)
{
	sw_addr function;

	begin();
	function = CODE(SUB_24_RSP NOP ADD_24_RSP RET);
	reserve(1);
	push(add_caller(SW_RSP, 16));
	reserve(1);
	check_guess("an outer frame's fp and a stale word are passed over", function + 4, BY_SNIFF);

	machine.hooks[0].slot = REGISTER(SW_RSP) + 24;
	machine.hooks[0].pc = caller;
	*word_at(machine.hooks[0].slot) = TRAMPOLINE;
	check_guess("a hooked return address", function + 4, BY_SNIFF | SW_MARK_HOOKED);

	begin();
	function = CODE(PUSH_RBP NOP "\x5d" JMP_RAX); /* pop %rbp */
	push(REGISTER(SW_RBP));
	REGISTER(SW_RBP) = 0xbad;
	check_guess("junk in fp, before a tail call", function + 1, BY_SNIFF);
}

/* With no way to a `ret`, only the calls on the stack can tell. */
static void test_sniffing(void)
{
	sw_addr function, other, stub, stale_slot;

	begin();
	function = CODE(PUSH_RBP "\x48\x83\xec\x20" NOP); /* sub $32,%rsp */
	other = CODE(RET);
	push(REGISTER(SW_RBP));
	stale_slot = push(stale_call_of(other));
	push(other);
	reserve(2);
	call_directly(function);
	check_guess("a word whose call went elsewhere is stale", function + 5, BY_SNIFF);
	*word_at(stale_slot) = stale_call_of(function);
	check_guess("a call of this function from the wrong depth is stale", function + 5,
		    BY_SNIFF);

	REGISTER(SW_RBP) = 0xbad;
	*word_at(stale_slot) = add_caller(SW_RSP, 16);
	stub = CODE(ENDBR64 "\xff\x25\x06\0\0\0"); /* jmp *6(%rip) */
	memcpy(&machine.code[stub + 16 - CODE_START], &function, sizeof(function));
	call_directly(stub);
	check_guess("a call through a PLT stub beats an indirect one", function + 5, BY_SNIFF);
	write_call(other, function);
	machine.code[other - CODE_START] = 0xe9;
	call_directly(other);
	check_guess("a call through a tail jump", function + 5, BY_SNIFF);

	begin();
	function = CODE(SUB_24_RSP CALL_RAX RET); /* the call never returns */
	reserve(2);
	push(add_caller(SW_RSP, 16));
	call_directly(function);
	check_guess("a ret after a call that never returns", function + 4, BY_SNIFF);
}

static void test_records_without_a_ret(void)
{
	sw_addr function, copy;

	begin();
	function = CODE(SUB_24_RSP CALL_RAX);
	reserve(3);
	check_guess("code that ignores fp does not own the record", function + 4, BY_SNIFF);

	begin();
	function = CODE("\x48\x8b\x45\xf8" CALL_RAX); /* mov -8(%rbp),%rax */
	REGISTER(SW_RBP) = push(REGISTER(SW_RBP));
	push(add_caller(SW_RSP, 16));
	reserve(1);
	check_guess("code that uses fp does", function, BY_FP);

	begin();
	function = CODE("\x48\x8b\x45\xf8" CALL_RAX);
	copy = reserve(4);
	*word_at(copy) = caller;
	REGISTER(SW_RBP) = push(REGISTER(SW_RBP));
	push(copy + 40);
	rule_at(caller)->cfa = (struct sw_cfa){ .base = SW_RSP, .offset = 32 };
	check_guess("a realigned frame's copy of its return address", function, BY_SNIFF);
}

static void test_bad_pointers(void)
{
	const struct frame *proven;
	sw_addr stub, null = 0;

	begin();
	proven = CALLERS({ caller, SW_METHOD_CALL }, { outermost, SW_METHOD_TABLE });
	check_walk("a call through a null register", 0, false, SW_STOP_COMPLETE, proven);
	REGISTER(SW_RAX) = 0xdeadbeef;
	check_walk("a call through a wild register", 0xdeadbeef, false, SW_STOP_COMPLETE, proven);
	check_walk("a call that went elsewhere proves nothing", 0, false, SW_STOP_NO_DATA,
		   NO_CALLERS);
	check_guess("but it serves as a guess", 0, BY_SNIFF);

	memcpy(&machine.code[caller - 4 - CODE_START], "\xff\x54\x24\x08", 4); /* call *8(%rsp) */
	*word_at(REGISTER(SW_RSP) + 16) = 0x1234;
	check_walk("a call through memory", 0x1234, false, SW_STOP_COMPLETE, proven);
	stub = CODE(ENDBR64 "\xff\x25\x06\0\0\0");
	memcpy(&machine.code[stub + 16 - CODE_START], &null, sizeof(null));
	call_directly(stub);
	check_walk("a call of a missing weak function", 0, false, SW_STOP_COMPLETE, proven);

	begin();
	push(add_caller(SW_RSP, 16));
	check_walk("a return to zero, below a stale call, proves nothing", 0, false,
		   SW_STOP_NO_DATA, NO_CALLERS);
}

static void test_bounds(void)
{
	sw_addr endless;

	reset_machine();
	endless = CODE(CALL_RAX "\xeb\xfc"); /* jmp back */
	check_walk("an endless loop on an empty stack", endless, true, SW_STOP_NO_DATA, NO_CALLERS);

	/* Every word sends the sniffer through a long function that leads nowhere. */
	memset(machine.code + 8 * FUNCTION_SIZE, 0x90, (FUNCTIONS - 8) * FUNCTION_SIZE);
	for (sw_addr stale = stale_call_of(CODE_START + 8 * FUNCTION_SIZE);
	     REGISTER(SW_RSP) > HIGH_STACK;)
		push(stale);
	machine.reads = 0;
	start_walk(&outcome, true, true);
	walk_to(&outcome, MAX_FRAMES);
	check("a walk's guesses end when its work is spent",
	      outcome.frames.count == 1 && outcome.walk.scratch.work == SW_MAX_GUESS_WORK &&
		      machine.reads < SW_MAX_GUESS_WORK / 8);
}

int main(void)
{
	test_frame_pointer();
	test_no_frame_pointer();
	test_sniffing();
	test_records_without_a_ret();
	test_bad_pointers();
	test_bounds();
	return 0;
}
