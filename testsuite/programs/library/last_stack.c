/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Stacks that resemble the one before, down to stale return addresses in the very same places. */
#include "oracle.h"

#include <dlfcn.h>
#include <pthread.h>

enum { WALKS = 3000, MAX_DEPTH = 180, REPEATS = 4, GRID = 512, MAX_PADDING = 40 };

static struct stack ours, theirs;
static uintptr_t leaf_sp;
static bool sound = true;

/* glibc's walk takes much stack, and so comes last. */
static NOINLINE void compare(void)
{
	leaf_sp = stack_pointer();
	TAKE(ours, stapwind_backtrace);
	TAKE(theirs, backtrace);
	sound &= same_callers(&ours, &theirs);
}

static NOINLINE void compare_part(int max)
{
	ours.count = stapwind_backtrace_unchecked(ours.pcs, max);
	TAKE(theirs, backtrace);
	if (theirs.count > max - UNSEEN_BY_GLIBC)
		theirs.count = max - UNSEEN_BY_GLIBC;
	sound &= same_callers(&ours, &theirs);
}

typedef void link_fn(void);

static link_fn *path[MAX_DEPTH + 1];
static link_fn **next;

/* Each calls the next in the path. None writes to its frame, where old addresses may stay. */
#define LINK(name, size)                                        \
	static NOINLINE void name(void)                         \
	{                                                       \
		char bytes[size];                               \
                                                                \
		(*next++)();                                    \
		__asm__ volatile("" : : "r"(bytes) : "memory"); \
	}
LINK(small, 8)
LINK(same_size, 7)
LINK(medium, 40)
LINK(large, 100)

/* Its callees are in the same places after different callers, which only its fp tells apart. */
static NOINLINE void snap_to_grid(void)
{
	char *bytes = __builtin_alloca(stack_pointer() % GRID);

	(*next++)();
	__asm__ volatile("" : : "r"(bytes) : "memory");
}

static uint64_t seed = 5;

static void end_of_path(void)
{
	if (next_random(&seed) % 8)
		compare();
	else
		compare_part(2 + (int)(next_random(&seed) % 40));
	KEEP_FRAME();
}

/* Each path is the last one with a link changed, added or removed, and now and then a new end. */
static bool random_paths_agree(int max_depth, unsigned kinds)
{
	static link_fn *const links[] = { small, same_size, medium, large, snap_to_grid };
	size_t depth = 0;

	for (int walk = 0; walk < WALKS; walk++) {
		size_t place = next_random(&seed) % (depth + 1);
		uint64_t change = next_random(&seed) % 16;

		if (change == 0) {
			depth = next_random(&seed) % (size_t)max_depth;
			for (; place < depth; place++)
				path[place] = links[next_random(&seed) % kinds];
		} else if (change < 4 && depth + 1 < (size_t)max_depth) {
			memmove(path + place + 1, path + place, (depth++ - place) * sizeof(*path));
			path[place] = links[next_random(&seed) % kinds];
		} else if (change < 7 && place < depth) {
			memmove(path + place, path + place + 1, (--depth - place) * sizeof(*path));
		} else if (change < 9) {
			path[place] = links[next_random(&seed) % kinds];
		}
		path[depth] = end_of_path;
		next = path;
		small();
	}
	return sound;
}

typedef void call_fn(void (*function)(void));

static call_fn *plugin_call;
static int padding;

static NOINLINE void pad(void (*function)(void))
{
	(--padding ? pad : plugin_call)(function);
	KEEP_FRAME();
}

/* The loader works well below the frames that are to stay. */
static NOINLINE void load(const char *name)
{
	static void *library;
	char gap[2 * PAGE];

	if (library)
		dlclose(library);
	library = dlopen(name, RTLD_NOW);
	plugin_call = (call_fn *)dlsym(library, "call");
	__asm__ volatile("" : : "r"(gap) : "memory");
}

static NOINLINE void call_plugin(const char *name, int frames)
{
	load(name);
	for (volatile int i = 0; i < REPEATS; i++) {
		padding = frames;
		(frames ? pad : plugin_call)(compare);
	}
}

/* A large frame takes the place of a small one at the same pc, and of that one's callers. */
static bool replaced_code_agrees(char **plugins)
{
	uintptr_t sp[2];
	call_fn *code[2];
	bool met = false;

	for (int frames = 1; frames < MAX_PADDING; frames++) {
		for (volatile int i = 0; i < 2; i++) {
			call_plugin(plugins[i], i ? 0 : frames);
			sp[i] = leaf_sp;
			code[i] = plugin_call;
		}
		met |= sp[0] == sp[1] && code[0] == code[1];
	}
	return sound && met;
}

static NOINLINE void test(char **plugins)
{
	check("paths of fixed frames", random_paths_agree(30, 4));
	check("paths with frame pointers", random_paths_agree(12, 5));
	check("paths deeper than the last stack", random_paths_agree(MAX_DEPTH, 5));
	if (*plugins)
		check("other code in the same place", replaced_code_agrees(plugins));
}

static void *in_thread(void *plugins)
{
	test(plugins);
	return NULL;
}

/* In a thread, since the last stack stops at a realigned frame, as main's is on i386. */
int main(int argc, char **argv)
{
	pthread_t thread;

	(void)argc;
	pthread_create(&thread, NULL, in_thread, argv + 1);
	pthread_join(thread, NULL);
	return 0;
}
