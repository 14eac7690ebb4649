/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Times traced calls under two preloads, which take turns in one process.
 * usage: loop OURS.so THEIRS.so LABEL [PLUGIN.so], where the plugin is this file too
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#define UNTRACED __attribute__((no_instrument_function))
#define ROUNDS 201
#define CALLS 2000 /* a round, roughly */
#define FUNCTIONS 16

__attribute__((visibility("protected"))) void *enter_hook, *exit_hook;

__asm__(".text\n"
	"__cyg_profile_func_enter: jmp *enter_hook(%rip)\n"
	"__cyg_profile_func_exit: jmp *exit_hook(%rip)\n");

enum setting { PLAIN, NEW_STACKS, PLUGIN, COROUTINE };

struct shape {
	const char *name;
	int depth, levels;
	enum setting setting;
};

static unsigned long calls;
static double (*run)(int depth, int levels);
static const struct shape *shape;
static double measured;

typedef void function_fn(unsigned path, int levels);
static function_fn *functions[FUNCTIONS];

/* Each calls two others, and `path` chooses which. */
#define DEFINE(number)                                                              \
	__attribute__((noinline)) void function_##number(unsigned path, int levels) \
	{                                                                           \
		calls++;                                                            \
		if (!levels)                                                        \
			return;                                                     \
		functions[(path + (number)) % FUNCTIONS](path / 2, levels - 1);     \
		functions[(path * (number)) % FUNCTIONS](path / 3, levels - 1);     \
	}
#define NAME(number) function_##number,
#define LOW(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define EACH(DO) LOW(DO) DO(8) DO(9) DO(10) DO(11) DO(12) DO(13) DO(14) DO(15)
EACH(DEFINE)
static function_fn *functions[FUNCTIONS] = { EACH(NAME) };

UNTRACED static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* CPU nanoseconds a call, for trees of `levels` below `depth` other frames. */
__attribute__((noinline)) double descend(int depth, int levels)
{
	volatile double result;

	if (depth) {
		result = descend(depth - 1, levels);
		return result;
	}
	result = now();
	calls = 0;
	for (unsigned path = 0; calls < CALLS; path++)
		functions[path % FUNCTIONS](path * 2654435761U, levels);
	return (now() - result) / (double)calls;
}

UNTRACED static int compare(const void *left, const void *right)
{
	return (*(const double *)left > *(const double *)right) -
	       (*(const double *)left < *(const double *)right);
}

UNTRACED static double median(double *values)
{
	qsort(values, ROUNDS, sizeof(*values), compare);
	return values[ROUNDS / 2];
}

UNTRACED static void measure(void)
{
	measured = run(shape->depth, shape->levels);
}

/* The bits of `path` choose between two call sites, so each value gives another stack. */
UNTRACED static __attribute__((noinline)) void measure_below(unsigned path)
{
	if (path < 2) {
		measure();
	} else if (path % 2) {
		measure_below(path / 2);
		__asm__ volatile("# odd");
	} else {
		measure_below(path / 2);
		__asm__ volatile("# even");
	}
}

UNTRACED static double time_round(unsigned round)
{
	static char stack[1 << 20];
	ucontext_t here, there;

	if (shape->setting != COROUTINE) {
		measure_below(shape->setting == NEW_STACKS ? round + 2 : 0);
		return measured;
	}
	getcontext(&there);
	there.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	there.uc_link = &here;
	makecontext(&there, measure, 0);
	swapcontext(&here, &there);
	return measured;
}

UNTRACED static void contest(char **preloads, void *plugin, const char *label)
{
	void **enter = plugin ? dlsym(plugin, "enter_hook") : &enter_hook;
	void **leave = plugin ? dlsym(plugin, "exit_hook") : &exit_hook;
	double times[2][ROUNDS], ratios[ROUNDS];

	run = plugin ? (double (*)(int, int))dlsym(plugin, "descend") : descend;
	for (unsigned turn = 0; turn < 2 * ROUNDS; turn++) {
		void *preload = dlopen(preloads[turn % 2], RTLD_NOW | RTLD_NOLOAD);

		*enter = dlsym(preload, "__cyg_profile_func_enter");
		*leave = dlsym(preload, "__cyg_profile_func_exit");
		times[turn % 2][turn / 2] = time_round(turn / 2);
	}
	for (int round = 0; round < ROUNDS; round++)
		ratios[round] = times[0][round] / times[1][round];
	printf("%-16s %-28s %8.0f %8.0f %7.2f\n", label, shape->name, median(times[1]),
	       median(times[0]), median(ratios));
}

UNTRACED int main(int argc, char **argv)
{
	static const struct shape shapes[] = { { "a loop of leaf calls", 0, 0, PLAIN },
					       { "trees, 12 frames deep", 0, 7, PLAIN },
					       { "trees, 128 frames deep", 116, 7, PLAIN },
					       { "trees, 1024 frames deep", 1012, 7, PLAIN },
					       { "trees, in a dlopened library", 0, 7, PLUGIN },
					       { "trees, in a coroutine", 0, 7, COROUTINE },
					       { "trees, all stacks new", 0, 7, NEW_STACKS } };

	for (shape = shapes; argc > 3 && shape < shapes + sizeof(shapes) / sizeof(*shapes); shape++)
		if (shape->setting == PLAIN || argc > 4)
			contest(argv + 1,
				shape->setting == PLUGIN ? dlopen(argv[4], RTLD_NOW) : NULL,
				argv[3]);
	return 0;
}
