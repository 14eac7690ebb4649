/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* glibc's backtrace(), which is libgcc's unwinder, says what an undamaged stack holds. */
#ifndef TEST_ORACLE_H
#define TEST_ORACLE_H

#include "cpu.h"
#include "testsuite/unit/report.h"

#include <execinfo.h>
#include <stapwind.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
/* After a call, keeps it from becoming a jump. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

enum { MAX_FRAMES = 200, PAGE = 4096 };

struct stack {
	int count;
	void *pcs[MAX_FRAMES];
};

#define TAKE(stack, walk) ((stack).count = (walk)((stack).pcs, MAX_FRAMES))

/* Two calls in one function differ in their first frame. */
static inline bool same_callers(const struct stack *ours, const struct stack *theirs)
{
	return ours->count == theirs->count + UNSEEN_BY_GLIBC && ours->count > 1 &&
	       !memcmp(ours->pcs + 1, theirs->pcs + 1,
		       (size_t)(theirs->count - 1) * sizeof(void *));
}

/* On ARM, glibc's start_thread has no unwind data. */
static inline bool is_whole(enum stapwind_stop stop)
{
	return stop == STAPWIND_STOP_COMPLETE || (UNSEEN_BY_GLIBC && stop == STAPWIND_STOP_NO_DATA);
}

static inline bool holds(const struct stack *stack, const void *pc)
{
	for (int i = 0; i < stack->count; i++)
		if (stack->pcs[i] == pc)
			return true;
	return false;
}

/* Every kind of walk, twice: the first decodes the rules and the others find them cached. */
ALWAYS_INLINE bool all_walks_give(const struct stack *expected)
{
	struct stapwind_frame frames[MAX_FRAMES];
	enum stapwind_stop stop;
	struct stack ours;
	bool same = true;

	for (unsigned flags = 0; flags <= STAPWIND_WALK_GUESS; flags++) {
		TAKE(ours, stapwind_backtrace);
		same &= same_callers(&ours, expected);
		TAKE(ours, stapwind_backtrace_unchecked);
		same &= same_callers(&ours, expected);
		ours.count =
			stapwind_id_frames(stapwind_backtrace_id(), ours.pcs, MAX_FRAMES, &stop);
		same &= same_callers(&ours, expected) && is_whole(stop);
		ours.count = stapwind_walk(NULL, frames, MAX_FRAMES, flags, &stop);
		while (ours.count && (frames[ours.count - 1].flags & STAPWIND_FRAME_INEXACT))
			ours.count--;
		for (int i = 0; i < ours.count; i++)
			ours.pcs[i] = frames[i].pc;
		same &= same_callers(&ours, expected) && is_whole(stop);
	}
	return same;
}

ALWAYS_INLINE bool agrees_with_glibc(void)
{
	struct stack theirs;

	TAKE(theirs, backtrace);
	return all_walks_give(&theirs);
}

/* Runs a test that may crash or that needs a library that has never been called. */
static inline bool passes_in_child(bool (*test)(void))
{
	pid_t child = fork();
	int status = -1;

	if (!child)
		_exit(!test());
	waitpid(child, &status, 0);
	return !status;
}

/* Memory with nothing mapped on either side. */
static inline char *map_island(size_t size)
{
	char *start = mmap(NULL, size + 2UL * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	munmap(start, PAGE);
	munmap(start + PAGE + size, PAGE);
	return start + PAGE;
}

/* A position-independent function, as code that nobody has described. */
static inline void (*copy_code(void (*original)(void (*)(void))))(void (*)(void))
{
	const size_t size = 32, thumb_bit = CODE_MODE_BITS & (uintptr_t)original;
	char *copy = memcpy(map_island(PAGE), (const char *)original - thumb_bit, size);

	mprotect(copy, PAGE, PROT_READ | PROT_EXEC);
	__builtin___clear_cache(copy, copy + size);
	return (void (*)(void (*)(void)))(copy + thumb_bit);
}

static inline void run_on_stack(void (*function)(void), void *stack, size_t size)
{
	ucontext_t home, coroutine;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = size };
	coroutine.uc_link = &home;
	makecontext(&coroutine, function, 0);
	swapcontext(&home, &coroutine);
}

#endif
