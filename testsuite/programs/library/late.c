/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The library comes from dlopen, and its first call is in malloc or in a signal handler. */
#include "oracle.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>

void *__libc_malloc(size_t size);

static const char *library_path;
static int (*walk)(void **pcs, int max);
static uint32_t (*number)(void);
static pthread_barrier_t loaded, locked;
static volatile bool walk_in_malloc, is_walking, sound = true;
static struct stack stack;

static void walk_once(void)
{
	is_walking = true;
	errno = EDOM;
	sound &= TAKE(stack, walk) > 2 && number() && errno == EDOM;
	is_walking = false;
}

/* The loader's allocations come here too, lazy TLS among them. */
void *malloc(size_t size)
{
	if (is_walking)
		_exit(1);
	if (walk_in_malloc)
		walk_once();
	return __libc_malloc(size);
}

static void load(void)
{
	void *library = dlopen(library_path, RTLD_LAZY);

	walk = (int (*)(void **, int))dlsym(library, "stapwind_backtrace");
	number = (uint32_t(*)(void))dlsym(library, "stapwind_backtrace_id");
}

static NOINLINE bool in_malloc(void)
{
	void *volatile memory;

	load();
	walk_in_malloc = true;
	memory = malloc(1);
	free(memory);
	return sound && holds(&stack, RETURN_ADDRESS());
}

static void on_signal(int signal_number)
{
	(void)signal_number;
	walk_once(); /* NOLINT(bugprone-signal-handler): that is the point */
}

static NOINLINE void *wait_then_signal(void *unused)
{
	pthread_barrier_wait(&loaded);
	raise(SIGUSR1);
	sound &= holds(&stack, RETURN_ADDRESS());
	pthread_barrier_wait(&locked);
	return unused;
}

static int hold_loader_lock(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)object, (void)size, (void)unused;
	pthread_barrier_wait(&loaded);
	pthread_barrier_wait(&locked);
	return 1;
}

/* The thread is older than the library, and the loader's lock is held while it walks. */
static bool in_handler(void)
{
	pthread_t thread;

	signal(SIGUSR1, on_signal);
	pthread_barrier_init(&loaded, NULL, 2);
	pthread_barrier_init(&locked, NULL, 2);
	pthread_create(&thread, NULL, wait_then_signal, NULL);
	load();
	dl_iterate_phdr(hold_loader_lock, NULL);
	return sound;
}

int main(int argc, char **argv)
{
	library_path = argv[argc - 1];
	check("first call in malloc", passes_in_child(in_malloc));
	check("first call in a handler, with the loader locked", passes_in_child(in_handler));
	return 0;
}
