/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What a walk does without: system calls, signal handlers and more than 2 KiB of stack. */
#include "filter.h"
#include "odd_frames.h"
#include "oracle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

enum { STACK_SIZE = 1 << 16, STACK_LIMIT = 2048, PAINTED = 8192, PAINT = 0xa5 };

static struct stapwind_frame frames[MAX_FRAMES];
static struct stack stack;
static void (*call_plugin)(void (*function)(void));

static NOINLINE int walk_below(int depth)
{
	volatile char bytes[PAGE];

	bytes[0] = 0;
	return (depth ? walk_below(depth - 1) : TAKE(stack, stapwind_backtrace)) + bytes[0];
}

/* New call sites and new depths must be free too. */
static void walk_without_calls(void)
{
	int count = walk_below(0);

	stapwind_backtrace_id();
	_exit(!(allow_only_exit() && walk_below(8) == count + 8 && stapwind_backtrace_id()));
}

static bool on_first_thread(void)
{
	call_plugin(walk_without_calls);
	return false;
}

static void *in_thread(void *unused)
{
	walk_without_calls();
	return unused;
}

static bool on_other_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	return false;
}

static bool on_registered_stack(void)
{
	char *memory = map_island(STACK_SIZE);

	stapwind_register_stack(memory, STACK_SIZE);
	run_on_stack(walk_without_calls, memory, STACK_SIZE);
	return false;
}

static bool leaves_signals_alone(void)
{
	struct sigaction before[NSIG] = { 0 }, after;
	bool same = true;

	for (int number = 1; number < NSIG; number++)
		sigaction(number, NULL, &before[number]);
	walk_below(1);
	for (int number = 1; number < NSIG; number++)
		same &= sigaction(number, NULL, &after) ||
			after.sa_handler == before[number].sa_handler;
	return same;
}

enum call { CHECKED, UNCHECKED, DETAILED, GUESSING, NUMBERED, CALLS };

static enum call measured_call;
static long *most_used;

static NOINLINE void measure(void)
{
	volatile unsigned char *sp = (void *)stack_pointer(), *byte;

	for (byte = sp - PAINTED; byte < sp; byte++)
		*byte = PAINT;
	if (measured_call == CHECKED)
		TAKE(stack, stapwind_backtrace);
	else if (measured_call == UNCHECKED)
		TAKE(stack, stapwind_backtrace_unchecked);
	else if (measured_call == NUMBERED)
		stapwind_backtrace_id();
	else
		stapwind_walk(NULL, frames, MAX_FRAMES, measured_call == GUESSING, NULL);
	for (byte = sp - PAINTED; *byte == PAINT; byte++)
		;
	if (sp - byte > *most_used)
		*most_used = sp - byte;
}

static void on_signal(int number)
{
	(void)number;
	measure();
}

static void in_handler(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal }, NULL);
	raise(SIGUSR1);
}

static void below_odd_frames(void)
{
	call_with_odd_base(in_handler);
	KEEP_FRAME();
}

static void below_plugin(void)
{
	call_plugin(below_odd_frames);
	KEEP_FRAME();
}

static bool measure_every_path(void)
{
	call_without_data(below_plugin);
	below_plugin();
	run_on_stack(below_plugin, map_island(STACK_SIZE), STACK_SIZE);
	copy_code(call_without_data)(measure);
	return true;
}

static void call_directly(void (*function)(void))
{
	function();
}

int main(int argc, char **argv)
{
	static const char *const names[CALLS] = { "stapwind_backtrace fits in 2 KiB",
						  "stapwind_backtrace_unchecked fits in 2 KiB",
						  "stapwind_walk fits in 2 KiB",
						  "stapwind_walk with guesses fits in 2 KiB",
						  "stapwind_backtrace_id fits in 2 KiB" };

	call_plugin = call_directly;
#ifndef STATIC
	call_plugin = (void (*)(void (*)(void)))dlsym(dlopen(argv[argc - 1], RTLD_NOW), "call");
#endif
#ifndef EMULATED /* qemu-user has no seccomp */
	check("no system call on the first thread", passes_in_child(on_first_thread));
	check("no system call on another thread", passes_in_child(on_other_thread));
	check("no system call on a registered stack", passes_in_child(on_registered_stack));
#endif
	check("no signal handler", passes_in_child(leaves_signals_alone));
	most_used = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	for (measured_call = 0; measured_call < CALLS; measured_call++) {
		bool survived = (*most_used = 0, passes_in_child(measure_every_path));

		printf("%ld bytes\n", *most_used);
		check(names[measured_call],
		      survived && *most_used > 0 && *most_used <= STACK_LIMIT);
	}
	return 0;
}
