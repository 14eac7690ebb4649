/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the calls say beyond addresses: methods, stop reasons, guesses, numbers and errors. */
#include "odd_frames.h"
#include "oracle.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

static struct walk {
	int count;
	enum stapwind_stop stop;
	struct stapwind_frame frames[MAX_FRAMES];
} exact, guessed, from_context;

static void *expected_return;
static sigjmp_buf escape;

ALWAYS_INLINE void take(struct walk *walk, const ucontext_t *context, unsigned flags)
{
	walk->count = stapwind_walk(context, walk->frames, MAX_FRAMES, flags, &walk->stop);
}

static NOINLINE void take_both(void)
{
	take(&exact, NULL, 0);
	take(&guessed, NULL, STAPWIND_WALK_GUESS);
}

static bool frame_is(const struct walk *walk, int index, enum stapwind_method method,
		     unsigned flags)
{
	return index < walk->count && walk->frames[index].method == method &&
	       walk->frames[index].flags == flags;
}

static NOINLINE void call_through(void (*through)(void (*)(void)), void (*function)(void))
{
	expected_return = RETURN_ADDRESS();
	through(function); /* NOLINT(clang-analyzer-core.CallAndMessage): null on purpose */
	KEEP_FRAME();
}

static bool marks_guesses(void)
{
	return exact.count == 2 && exact.stop == STAPWIND_STOP_NO_DATA &&
	       guessed.stop == STAPWIND_STOP_NO_DATA &&
	       frame_is(&guessed, 1, STAPWIND_METHOD_TABLE, 0) &&
	       frame_is(&guessed, 2, STAPWIND_METHOD_FRAME_POINTER, STAPWIND_FRAME_INEXACT) &&
	       frame_is(&guessed, 3, STAPWIND_METHOD_TABLE, STAPWIND_FRAME_INEXACT) &&
	       guessed.frames[3].pc == expected_return;
}

static void test_guesses(void)
{
	call_through(call_without_data, take_both);
	check("guesses are optional, and marked", marks_guesses());
	call_through(copy_code(call_without_data), take_both);
	check("unregistered code ends an exact walk",
	      exact.count == 1 && exact.stop == STAPWIND_STOP_NO_DATA);
	check("a guess passes it", guessed.count > 3 && guessed.frames[3].pc == expected_return &&
					   (guessed.frames[3].flags & STAPWIND_FRAME_INEXACT));
}

static bool is_cut_at_every_limit;

/* A frame with an odd base makes the walk start again, in the general way. */
static NOINLINE void try_limits(void)
{
	take(&exact, NULL, 0);
	is_cut_at_every_limit = exact.count > 3;
	for (int max = 1; max < exact.count; max++)
		is_cut_at_every_limit &=
			stapwind_walk(NULL, guessed.frames, max, 0, &guessed.stop) == max &&
			guessed.stop == STAPWIND_STOP_DEPTH;
}

static void take_number(void)
{
	exact.count = stapwind_id_frames(stapwind_backtrace_id(), NULL, 0, &exact.stop);
}

static void test_reasons(void)
{
	call_through(call_with_odd_base, try_limits);
	check("a stack that lacks only its last frame is not complete", is_cut_at_every_limit);
	call_through(copy_code(call_without_data), take_number);
	check("a number knows unregistered code from damage", exact.stop == STAPWIND_STOP_NO_DATA);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
	(void)number, (void)info;
	take(&from_context, context, 0);
	take(&exact, NULL, 0);
	siglongjmp(escape, 1);
}

static void test_null_call(void)
{
	static void (*volatile nowhere)(void (*)(void));

	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO },
		  NULL);
	if (!sigsetjmp(escape, 1))
		call_through(nowhere, NULL);
	signal(SIGSEGV, SIG_DFL);
	check("a call through a null pointer shows its caller",
	      frame_is(&from_context, 0, STAPWIND_METHOD_REGISTERS, STAPWIND_FRAME_EXACT_PC) &&
		      frame_is(&from_context, 1, STAPWIND_METHOD_CALL, 0) &&
		      from_context.frames[2].pc == expected_return &&
		      from_context.stop == STAPWIND_STOP_COMPLETE);
	check("methods through a signal",
	      frame_is(&exact, 0, STAPWIND_METHOD_REGISTERS, 0) &&
		      frame_is(&exact, 1, STAPWIND_METHOD_TABLE, STAPWIND_FRAME_EXACT_PC) &&
		      frame_is(&exact, 2, STAPWIND_METHOD_INTERRUPT, STAPWIND_FRAME_EXACT_PC) &&
		      exact.count == from_context.count + 2);
}

static NOINLINE void test_limits(void)
{
	struct stack whole, part;
	bool right = true;
	ucontext_t context;

	TAKE(whole, backtrace);
	whole.count += UNSEEN_BY_GLIBC;
	for (int max = -1; max <= whole.count + 1; max++) {
		int expected = max < 0 ? 0 : max < whole.count ? max : whole.count;

		part.pcs[expected] = &part;
		right &= stapwind_backtrace(part.pcs, max) == expected &&
			 part.pcs[expected] == &part;
		right &= stapwind_walk(NULL, exact.frames, max, 0, &exact.stop) == expected;
		right &= exact.stop ==
			 (max < whole.count ? STAPWIND_STOP_DEPTH : STAPWIND_STOP_COMPLETE);
	}
	check("every limit", right);
	getcontext(&context);
	take(&from_context, &context, 0);
	check("from getcontext",
	      from_context.count == whole.count && from_context.frames[1].pc == RETURN_ADDRESS());
}

static NOINLINE uint32_t number_stack(unsigned path, int depth);

static NOINLINE uint32_t take_detour(unsigned path, int depth)
{
	uint32_t id = number_stack(path, depth);

	KEEP_FRAME();
	return id;
}

/* Each `path` gives another stack. */
static NOINLINE uint32_t number_stack(unsigned path, int depth)
{
	uint32_t id = depth ? (path & 1 ? take_detour : number_stack)(path >> 1, depth - 1)
			    : stapwind_backtrace_id();

	KEEP_FRAME();
	return id;
}

enum { PATHS = 256, PATH_DEPTH = 8 };

static void *number_all(void *ids)
{
	for (unsigned path = 0; path < PATHS; path++)
		((uint32_t *)ids)[path] = number_stack(path, PATH_DEPTH);
	return NULL;
}

static void test_ids(void)
{
	static uint32_t ids[2][PATHS];
	enum stapwind_stop stop;
	pthread_t threads[2];
	bool distinct = true;

	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, number_all, ids[i]);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < PATHS; i++)
		for (int j = 0; j < i; j++)
			distinct &= ids[0][i] && ids[0][i] != ids[0][j];
	check("one stack, one number", distinct && !memcmp(ids[0], ids[1], sizeof(ids[0])));
	check("a stack too deep to number says so",
	      stapwind_id_frames(number_stack(0, 5000), NULL, 0, &stop) == 4096 &&
		      stop == STAPWIND_STOP_DEPTH);
	check("numbers that no stack has",
	      stapwind_id_frames(0, NULL, 0, NULL) == -ENOENT &&
		      stapwind_id_frames(~0U, NULL, 0, NULL) == -ENOENT);
}

static bool full_tree_keeps_its_stacks(void)
{
	uint32_t ids[2][PATHS];

	if (stapwind_id_reserve(0) != -EINVAL || stapwind_id_reserve(100) ||
	    stapwind_id_reserve(100) != -EBUSY)
		return false;
	for (volatile int i = 0; i < 2; i++)
		number_all(ids[i]);
	return ids[0][0] && !ids[0][PATHS - 1] && !memcmp(ids[0], ids[1], sizeof(ids[0]));
}

/* The registry against a plain array. */
static bool registry_matches_model(void)
{
	enum { SLOTS = 2000, SLOT_SIZE = 64 };
	static char area[SLOTS + 1][SLOT_SIZE];
	static bool taken[SLOTS + 2];
	uint64_t seed = 1;
	bool right = true;

	for (int i = 0; i < 50000; i++) {
		size_t slot = next_random(&seed) % (SLOTS - 1) + 1;
		bool is_free = !taken[slot - 1] && !taken[slot] && !taken[slot + 1];

		if (next_random(&seed) % 2) {
			right &= stapwind_register_stack(area[slot], 2UL * SLOT_SIZE) ==
				 (is_free ? 0 : -EEXIST);
			taken[slot] |= is_free;
		} else {
			right &= stapwind_unregister_stack(area[slot]) ==
				 (taken[slot] ? 0 : -ENOENT);
			taken[slot] = false;
		}
	}
	return right;
}

int main(void)
{
	check("a full tree", passes_in_child(full_tree_keeps_its_stacks));
	for (int warm = 0; warm < 2; warm++) {
		test_guesses();
		test_reasons();
		test_null_call();
		test_limits();
	}
	test_ids();
	check("stacks come and go in any order", registry_matches_model());
	check("bad arguments", stapwind_walk(NULL, exact.frames, 1, 2, NULL) == -EINVAL &&
				       stapwind_register_stack(NULL, PAGE) == -EINVAL &&
				       stapwind_register_stack(&exact, 0) == -EINVAL &&
				       stapwind_register_stack(&exact, ~0UL) == -EINVAL &&
				       stapwind_catch(-1) == -EBADF);
	check("texts", !strcmp(stapwind_stop_text(STAPWIND_STOP_NO_DATA), "no unwind data") &&
			       !strcmp(stapwind_method_text(STAPWIND_METHOD_SNIFF), "sniff") &&
			       !strcmp(stapwind_stop_text(99), "unknown"));
	return 0;
}
