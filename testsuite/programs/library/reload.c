/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Libraries that take turns at one address, under a storm of signals and across fork. */
#include "oracle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { TURNS = 20, SAMPLES = 3000, FORKS = 20 };

typedef void call_fn(void (*function)(void));

static char **plugins;
static atomic_int wrong, samples, whole_samples;
static void *thread_entry;

static void compare(void)
{
	wrong += !agrees_with_glibc();
}

static void *call_plugin(int turn)
{
	void *library = dlopen(plugins[turn % 2], RTLD_NOW), *call = dlsym(library, "call");

	((call_fn *)call)(compare);
	dlclose(library);
	return call;
}

static bool right_after_dlclose(void)
{
	void *last = call_plugin(0);
	int reuses = 0;

	for (int turn = 1; turn < TURNS; turn++) {
		void *address = call_plugin(turn);

		reuses += address == last;
		last = address;
	}
	return !wrong && reuses;
}

/* Start-up code in a library may have no unwind data, but no stack may end at a false frame. */
static void on_sample(int number)
{
	enum stapwind_stop stop;
	struct stack stack;

	(void)number;
	/* NOLINTNEXTLINE(bugprone-signal-handler): that is the point */
	stack.count = stapwind_id_frames(stapwind_backtrace_id(), stack.pcs, MAX_FRAMES, &stop);
	if (holds(&stack, thread_entry))
		whole_samples += is_whole(stop);
	else
		wrong += stop == STAPWIND_STOP_COMPLETE;
	if (++samples == SAMPLES)
		alarm(0);
}

static NOINLINE void churn(const sigset_t *signals)
{
	thread_entry = RETURN_ADDRESS();
	pthread_sigmask(SIG_UNBLOCK, signals, NULL);
	for (int turn = 0; samples < SAMPLES; turn++)
		call_plugin(turn);
	pthread_sigmask(SIG_BLOCK, signals, NULL);
}

static void *run_thread(void *signals)
{
	churn(signals);
	KEEP_FRAME();
	return NULL;
}

static bool right_under_signals(void)
{
	pthread_t threads[2];
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	signal(SIGALRM, on_sample);
	ualarm(100, 100);
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, run_thread, &signals);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	printf("%d of %d samples whole, %d wrong\n", whole_samples, samples, wrong);
	fflush(stdout);
	/* On ARM the loader has no unwind data. */
	return !wrong && (UNSEEN_BY_GLIBC || whole_samples > SAMPLES / 2);
}

static void *keep_busy(void *stack)
{
	for (struct stack ours;; stapwind_unregister_stack(stack)) {
		stapwind_register_stack(stack, PAGE);
		TAKE(ours, stapwind_backtrace);
	}
	return NULL;
}

static bool child_works(void)
{
	static char stack[PAGE];

	return right_after_dlclose() && !stapwind_register_stack(stack, PAGE) &&
	       !stapwind_unregister_stack(stack);
}

/* The child's only thread is then not on the initial stack. */
static void *fork_often(void *unused)
{
	compare();
	for (int i = 0; i < FORKS; i++)
		wrong += !passes_in_child(child_works);
	return unused;
}

static bool right_after_fork(void)
{
	static char stack[PAGE];
	pthread_t thread;

	pthread_create(&thread, NULL, keep_busy, stack);
	pthread_create(&thread, NULL, fork_often, NULL);
	pthread_join(thread, NULL);
	return !wrong;
}

int main(int argc, char **argv)
{
	struct stack first;

	if (argc != 3)
		return 1;
	plugins = argv + 1;
	TAKE(first, backtrace); /* it loads libgcc, which would take a plugin's address */
	check("after dlclose", passes_in_child(right_after_dlclose));
	check("under signals in dlopen, dlclose and malloc", passes_in_child(right_under_signals));
	check("after fork", passes_in_child(right_after_fork));
	return 0;
}
