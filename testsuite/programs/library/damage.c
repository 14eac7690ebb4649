/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Junk on every kind of stack. Each test runs in a child, and passes by surviving. */
#include "filter.h"
#include "odd_frames.h"
#include "oracle.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

enum { STACK_SIZE = 1 << 16, DEPTH = 12, JUNK_WORDS = 40 };

/* Guesses read /proc, which an emulator does slowly. */
#ifdef EMULATED
enum { TRIALS = 200, GUESS_PERIOD = 200 };
#else
enum { TRIALS = 1500, GUESS_PERIOD = 16 };
#endif

static uint64_t seed = 7;
static struct stack genuine; /* return addresses, which make the most convincing junk */
static uintptr_t edges[4];   /* where readable memory ends */
static uintptr_t *stack_end;
static bool sound = true;

static uintptr_t junk(const void *nearby)
{
	uint64_t choice = next_random(&seed), small = next_random(&seed) % 512 - 256;

	switch (choice % 8) {
	case 0:
		return next_random(&seed) >> (choice >> 8) % 64;
	case 1:
		return small;
	case 2:
		return (uintptr_t)nearby + small * (choice & 8 ? 8 : 1);
	case 3:
		return edges[(choice >> 8) % 4] + small;
	case 4:
		return (uintptr_t)genuine.pcs[(choice >> 8) % (unsigned)genuine.count] + small;
	default:
		return (uintptr_t)genuine.pcs[(choice >> 8) % (unsigned)genuine.count];
	}
}

static NOINLINE void walk_every_way(const ucontext_t *context, unsigned flags)
{
	struct stapwind_frame frames[MAX_FRAMES];
	enum stapwind_stop stop = 0;
	struct stack stack;

	errno = EDOM;
	sound &= TAKE(stack, stapwind_backtrace) >= 1 && stack.pcs[1] == RETURN_ADDRESS();
	stapwind_walk(context, frames, MAX_FRAMES, flags, &stop);
	sound &= stop && errno == EDOM;
}

static NOINLINE void walk_through_junk(uintptr_t *start)
{
	static uintptr_t saved[JUNK_WORDS];
	size_t count = stack_end - start < JUNK_WORDS ? (size_t)(stack_end - start) : JUNK_WORDS;

	memcpy(saved, start, count * sizeof(*saved));
	for (int trial = 0; trial < TRIALS; trial++) {
		ucontext_t context = { 0 };

		for (int i = 0; i < 6; i++)
			start[next_random(&seed) % count] = junk(start);
		for (int i = 0; i < CONTEXT_WORD_COUNT; i++)
			CONTEXT_WORDS(&context)[i] = junk(start);
		walk_every_way(trial % 2 ? &context : NULL, trial % GUESS_PERIOD < 2);
		if (trial % 5 == 0)
			memcpy(start, saved, count * sizeof(*saved));
	}
	memcpy(start, saved, count * sizeof(*saved));
}

static NOINLINE void nest(int depth, void (*function)(uintptr_t *start))
{
	uintptr_t *bottom = __builtin_alloca(8 + 8 * (size_t)(depth % 3));

	if (depth)
		nest(depth - 1, function);
	else
		function(bottom);
	__asm__ volatile("" : : "r"(bottom) : "memory");
}

static void damage_this_stack(void)
{
	stack_end = (uintptr_t *)stack_pointer();
	nest(DEPTH, walk_through_junk);
	nest(0, walk_through_junk);
	KEEP_FRAME();
}

static void on_signal(int number)
{
	(void)number;
	TAKE(genuine, backtrace); /* NOLINT(bugprone-signal-handler): only raise() sends it */
}

static void gather_addresses(uintptr_t *unused)
{
	(void)unused;
	raise(SIGUSR1);
	KEEP_FRAME();
}

static char *new_stack(void)
{
	char *stack = map_island(STACK_SIZE);

	edges[0] = (uintptr_t)stack;
	edges[1] = (uintptr_t)stack + STACK_SIZE;
	return stack;
}

static bool on_own_stack(void)
{
	new_stack();
	damage_this_stack();
	return sound;
}

static void *damage_thread(void *unused)
{
	damage_this_stack();
	return unused;
}

static bool run_thread_on(void *(*run)(void *argument), char *stack, void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, STACK_SIZE);
	return !pthread_create(&thread, &attributes, run, argument) &&
	       !pthread_join(thread, NULL) && sound;
}

static bool on_thread_stack(void)
{
	return run_thread_on(damage_thread, new_stack(), NULL);
}

/* There is no end marker: the last frame's caller would be in the unmapped page. */
static bool on_unknown_stack(void)
{
	call_on_bare_stack(damage_this_stack, new_stack() + STACK_SIZE);
	return sound;
}

static bool on_heap_stack(void)
{
	char *stack = malloc(STACK_SIZE);

	for (size_t i = 0; i < STACK_SIZE / sizeof(uintptr_t); i++)
		((uintptr_t *)stack)[i] = junk(stack);
	call_on_bare_stack(damage_this_stack, stack + STACK_SIZE / 2);
	free(stack);
	return sound;
}

static bool on_registered_stack(void)
{
	char *stack = new_stack();

	sound = !stapwind_register_stack(stack, STACK_SIZE);
	call_on_bare_stack(damage_this_stack, stack + STACK_SIZE);
	return sound;
}

static bool in_sandbox(void)
{
	return refuse_call(SYS_process_vm_readv, EPERM) && on_unknown_stack();
}

/*
 * Puts two words in the thread's descriptor that read as the start and size of a larger stack.
 * glibc keeps each key's value just before the next key's count of creations and deletions.
 */
static void mimic_stack_block(void *start)
{
	pthread_key_t first, second;

	pthread_key_create(&first, NULL);
	pthread_key_create(&second, NULL);
	for (uintptr_t size = 1; (uintptr_t)start + size < pthread_self() + PAGE / 2; size += 2) {
		pthread_key_delete(second);
		pthread_key_create(&second, NULL);
	}
	pthread_setspecific(first, start);
	pthread_setspecific(second, start);
}

/* The coroutine's stack adjoins the thread's at first, with no guard page. */
static void *lose_the_middle(void *area)
{
	char *middle = (char *)area + STACK_SIZE;

	mimic_stack_block(area);
	call_on_bare_stack(damage_this_stack, middle);
	munmap(middle, STACK_SIZE);
	edges[0] = edges[1] = (uintptr_t)middle + PAGE;
	call_on_bare_stack(damage_this_stack, middle);
	return NULL;
}

static bool beside_thread_stack(void)
{
	char *area = map_island(3UL * STACK_SIZE);

	return run_thread_on(lose_the_middle, area + 2UL * STACK_SIZE, area);
}

static NOINLINE uintptr_t walk_from_below(void)
{
	volatile char bytes[8 * PAGE];

	bytes[0] = 0;
	walk_every_way(NULL, 0);
	return stack_pointer() + bytes[0];
}

/* As a runtime that sets guard pages, or gives back the stack that a thread no longer needs. */
static void *lose_the_depths(void *other_stack)
{
	edges[0] = (walk_from_below() + PAGE) & -(uintptr_t)PAGE;
	edges[1] = edges[0] + 2UL * PAGE;
	sound &= !munmap((void *)edges[0], PAGE) && !mprotect((void *)edges[1], PAGE, PROT_NONE);
	damage_this_stack();
	call_on_bare_stack(damage_this_stack, (char *)other_stack + STACK_SIZE);
	return NULL;
}

static bool with_holes_in_thread_stack(void)
{
	return run_thread_on(lose_the_depths, map_island(STACK_SIZE), map_island(STACK_SIZE));
}

static void *flicker(void *page)
{
	for (int protection = 0;; protection ^= PROT_READ)
		mprotect(page, PAGE, protection);
	return NULL;
}

static bool with_memory_coming_and_going(void)
{
	char *page = map_island(PAGE);
	pthread_t thread;

	edges[2] = edges[3] = (uintptr_t)page + PAGE / 2;
	return !pthread_create(&thread, NULL, flicker, page) && on_unknown_stack();
}

static int deep_count;

static NOINLINE void walk_from_depth(int depth)
{
	volatile char bytes[1000];
	static struct stack stack;

	bytes[0] = 0;
	if (depth)
		walk_from_depth(depth - 1);
	else
		deep_count = TAKE(stack, stapwind_backtrace);
	(void)bytes[0];
}

/* Over most of a stack, which makes the library remember its pages. */
static void walk_deep_stack(void)
{
	for (volatile int i = 0; i < 3; i++)
		walk_from_depth(STACK_SIZE * 3 / 4 / 1100);
}

static bool on_stack_that_has_shrunk(void)
{
	char *stack = new_stack(), *middle = stack + STACK_SIZE / 2;

	run_on_stack(walk_deep_stack, stack, STACK_SIZE);
	munmap(middle, STACK_SIZE / 2);
	edges[0] = edges[1] = (uintptr_t)middle;
	call_on_bare_stack(damage_this_stack, middle);
	return sound;
}

static bool with_neighbour_coming_and_going(void)
{
	char *end = map_island(STACK_SIZE + PAGE) + STACK_SIZE;
	pthread_t thread;

	edges[0] = edges[1] = (uintptr_t)end;
	if (pthread_create(&thread, NULL, flicker, end))
		return false;
	call_on_bare_stack(damage_this_stack, end);
	return sound;
}

static bool known_pages_are_not_copied(void)
{
	char *stack = new_stack();
	int count = 0;

	for (volatile int is_strict = 0; is_strict < 2; is_strict++) {
		if (is_strict && !filter_calls(SYS_process_vm_readv, SECCOMP_RET_KILL_PROCESS,
					       SECCOMP_RET_ALLOW))
			return false;
		count = deep_count;
		run_on_stack(walk_deep_stack, stack, STACK_SIZE);
	}
	return count > 10 && deep_count == count;
}

static void walk_cycle(uintptr_t *unused)
{
	struct stapwind_frame frames[MAX_FRAMES];
	void **record = __builtin_frame_address(0), **callers = record[0], *saved = callers[0];
	enum stapwind_stop stop;

	(void)unused;
	callers[0] = callers;
	sound &= stapwind_walk(NULL, frames, MAX_FRAMES, 0, &stop) == 3 &&
		 stop == STAPWIND_STOP_NO_PROGRESS;
	callers[0] = saved;
}

static bool cycle_ends(void)
{
	nest(DEPTH, walk_cycle);
	nest(DEPTH, walk_cycle);
	return sound;
}

int main(void)
{
	signal(SIGUSR1, on_signal);
	nest(2, gather_addresses);
	edges[2] = (uintptr_t)sbrk(0);
	edges[3] = (uintptr_t)(1ULL << 47);
	check("the first thread's stack", passes_in_child(on_own_stack));
	check("a thread's stack", passes_in_child(on_thread_stack));
	check("a stack between unmapped pages", passes_in_child(on_unknown_stack));
	check("a stack from malloc", passes_in_child(on_heap_stack));
	check("a registered stack", passes_in_child(on_registered_stack));
#ifndef EMULATED /* where the call is always missing, and a page may go between probe and read */
	check("without process_vm_readv", passes_in_child(in_sandbox));
	check("memory that comes and goes", passes_in_child(with_memory_coming_and_going));
	check("the page above a stack comes and goes",
	      passes_in_child(with_neighbour_coming_and_going));
	check("an unregistered stack is copied only at first",
	      passes_in_child(known_pages_are_not_copied));
#endif
	check("a stack that was once larger", passes_in_child(on_stack_that_has_shrunk));
	check("a stack that adjoined the thread's", passes_in_child(beside_thread_stack));
	check("holes in a thread's stack", passes_in_child(with_holes_in_thread_stack));
#ifndef __arm__ /* gcc's Thumb code has no chain of frame records */
	check("a cycle ends with a reason", passes_in_child(cycle_ends));
#endif
	return 0;
}
