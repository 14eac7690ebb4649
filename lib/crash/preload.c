/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What `stapwind catch` preloads: it catches fatal signals, with a signal stack for each thread. */
#include "lib/stapwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

typedef void *thread_fn(void *argument);
typedef int create_fn(pthread_t *thread, const pthread_attr_t *attributes, thread_fn *run,
		      void *argument);

struct start {
	thread_fn *run;
	void *argument;
};

__attribute__((constructor)) static void catch_fatal_signals(void)
{
	int saved = errno;

	stapwind_catch(STDERR_FILENO);
	errno = saved;
}

/* Not inlined, so that its caller can end in a tail call and leave no frame. */
static __attribute__((noinline)) struct start prepare_thread(struct start *allocated)
{
	struct start start = *allocated;

	free(allocated);
	stapwind_catch_thread();
	return start;
}

static void *run_thread(void *allocated)
{
	struct start start = prepare_thread(allocated);

	return start.run(start.argument);
}

/* Another library's constructor may call this before ours has run. */
__attribute__((visibility("default"))) int
pthread_create(pthread_t *thread, const pthread_attr_t *attributes, thread_fn *run, void *argument)
{
	static create_fn *known;
	create_fn *create = __atomic_load_n(&known, __ATOMIC_RELAXED);
	struct start *start = malloc(sizeof(*start));
	int error = EAGAIN;

	if (!create) {
		create = (create_fn *)dlsym(RTLD_NEXT, "pthread_create");
		__atomic_store_n(&known, create, __ATOMIC_RELAXED);
	}
	if (create && start) {
		*start = (struct start){ run, argument };
		error = create(thread, attributes, run_thread, start);
	}
	if (error)
		free(start);
	return error;
}
