/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Single-steps itself with x86's trap flag, and at each instruction compares every walk of the
 * library with the true stack, which it keeps by watching sp. With -DWITH_CALLS, and the sources of
 * the call tracer, it checks that one's walk too.
 */
#include <execinfo.h>
#include <signal.h>
#include <stapwind.h>
#include <stdlib.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "testsuite/programs/stepped/stepped.h"
#include "testsuite/unit/report.h"
#ifdef WITH_CALLS
#include "calls/preload/last_stack.h"
#include "calls/preload/nodes.h"
#endif

#ifdef __x86_64__
enum { PC = REG_RIP, SP = REG_RSP };
#else
enum { PC = REG_EIP, SP = REG_ESP };
#endif
enum { TRAP_FLAG = 0x100, LONGEST_INSTRUCTION = 15, MAX_FRAMES = 64, PATHS = 40, DEPTH = 6 };
enum {
	FROM_CONTEXT,
	CHECKED,
	UNCHECKED,
#ifdef WITH_CALLS
	CALL_TRACER,
#endif
	WALKS
};

/* The true stack, outermost first. Frames outside the stepped function have no slot. */
static struct {
	uintptr_t pc, slot;
} truth[MAX_FRAMES];
static int depth;
static uintptr_t last_pc, last_sp;
static unsigned long steps, mistakes[WALKS];
static volatile bool is_done;
static uint64_t seed = 1;

static void follow(uintptr_t pc, uintptr_t sp)
{
	const uintptr_t top = *(const uintptr_t *)sp;

	while (truth[depth - 1].slot && truth[depth - 1].slot < sp)
		depth--;
	if (sp == last_sp - sizeof(sp) && top - last_pc - 1 < LONGEST_INSTRUCTION && top != pc) {
		truth[depth].pc = top;
		truth[depth++].slot = sp;
	}
	last_pc = pc;
	last_sp = sp;
}

/* The first `own` frames are the handler's and the signal trampoline. */
static bool is_true(void *const *pcs, int count, int own)
{
	if (count != own + 1 + depth || (uintptr_t)pcs[own] != last_pc)
		return false;
	for (int i = 0; i < depth; i++)
		if ((uintptr_t)pcs[count - 1 - i] != truth[i].pc)
			return false;
	return true;
}

static bool walk_from_context_is_true(const ucontext_t *context)
{
	struct stapwind_frame frames[MAX_FRAMES];
	enum stapwind_stop stop;
	const int count = stapwind_walk(context, frames, MAX_FRAMES, 0, &stop);
	void *pcs[MAX_FRAMES] = { NULL };

	for (int i = 0; i < count; i++)
		pcs[i] = frames[i].pc;
	return stop == STAPWIND_STOP_COMPLETE && is_true(pcs, count, 0);
}

#ifdef WITH_CALLS
/* It stands where a hook would, so its caller is the first frame. */
static OPAQUE bool call_tracer_is_true(void)
{
	const sw_addr *record = __builtin_frame_address(0);
	const struct sw_cached_frame caller = { record[1], (sw_addr)(record + 2), record[0], 0 };
	sw_u32 node = sw_calls_number(&caller);
	void *pcs[MAX_FRAMES];
	int count = 0;

	for (; node >= SW_CALLS_FIRST_NODE && count < MAX_FRAMES;
	     node = sw_calls_tree.nodes[node].parent)
		pcs[count++] = sw_pointer(sw_calls_tree.nodes[node].frame & SW_CALLS_ADDRESS_MASK);
	return node == SW_CALLS_WHOLE && is_true(pcs, count, 2);
}
#endif

static void on_trap(int signal, siginfo_t *info, void *argument)
{
	ucontext_t *context = argument;
	greg_t *registers = context->uc_mcontext.gregs;
	void *pcs[MAX_FRAMES];

	(void)signal, (void)info;
	if (is_done) {
		registers[REG_EFL] &= ~TRAP_FLAG;
		return;
	}
	follow((uintptr_t)registers[PC], (uintptr_t)registers[SP]);
	steps++;
	mistakes[FROM_CONTEXT] += !walk_from_context_is_true(context);
	mistakes[CHECKED] += !is_true(pcs, stapwind_backtrace(pcs, MAX_FRAMES), 2);
	mistakes[UNCHECKED] += !is_true(pcs, stapwind_backtrace_unchecked(pcs, MAX_FRAMES), 2);
#ifdef WITH_CALLS
	mistakes[CALL_TRACER] += !call_tracer_is_true();
#endif
}

static void descend(int levels);

#define FUNCTION(name, locals)              \
	static OPAQUE void name(int levels) \
	{                                   \
		locals;                     \
		KEEP(local);                \
		descend(levels);            \
		KEEP(local);                \
	}
FUNCTION(with_small_frame, char local[24])
FUNCTION(with_large_frame, char local[80000])
FUNCTION(with_frame_pointer, char local[levels * 8 + 1])
FUNCTION(with_realigned_frame, char array[levels + 1]; _Alignas(64) char local[64]; KEEP(array))

static OPAQUE void descend(int levels)
{
	static void (*const functions[])(int) = { with_small_frame,   with_small_frame,
						  with_large_frame,   with_frame_pointer,
						  with_frame_pointer, with_realigned_frame };

	/* Two calls from one frame make stacks that share their outer part. */
	for (int calls = levels == 2 ? 2 : !!levels; calls; calls--)
		functions[next_random(&seed) % (sizeof(functions) / sizeof(*functions))](levels -
											 1);
}

static OPAQUE void step_through_paths(int is_coroutine)
{
	/* On i386 libgcc goes on past the end of a coroutine, so it cannot give the truth there. */
	void *outer[MAX_FRAMES] = { NULL, __builtin_return_address(0) };
	const int count = is_coroutine ? 2 : backtrace(outer, MAX_FRAMES);

	for (depth = 0; depth < count - 1; depth++) {
		truth[depth].pc = (uintptr_t)outer[count - 1 - depth];
		truth[depth].slot = 0;
	}
	last_sp = 0;
	is_done = false;
	__writeeflags(__readeflags() | TRAP_FLAG);
	for (int path = 0; path < PATHS; path++)
		descend(DEPTH);
	is_done = true;
}

static void report(const char *stack)
{
	static const char *const names[] = { "a walk from the context", "a checked walk",
					     "an unchecked walk", "the call tracer's walk" };
	char name[100];

	for (int walk = 0; walk < WALKS; walk++) {
		snprintf(name, sizeof(name), "%s is true at every instruction, on %s", names[walk],
			 stack);
		printf("%lu of %lu were wrong\n", mistakes[walk], steps);
		check(name, steps > 10000 && !mistakes[walk]);
		mistakes[walk] = 0;
	}
	steps = 0;
}

int main(void)
{
	static char stack[1 << 20];
	ucontext_t here, coroutine;

	sigaction(SIGTRAP, &(struct sigaction){ .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO },
		  NULL);
#ifdef WITH_CALLS
	if (!sw_calls_make_tree(1 << 20))
		abort();
#endif
	step_through_paths(false);
	report("the thread's stack");

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	coroutine.uc_link = &here;
	makecontext(&coroutine, (void (*)(void))step_through_paths, 1, true);
	swapcontext(&here, &coroutine);
	report("a coroutine's");
	return 0;
}
