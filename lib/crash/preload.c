/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What `stapwind catch` preloads: it catches fatal signals, with a signal stack for each thread. */
#include "lib/crash/crash.h"
#include "lib/stapwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void *thread_fn(void *argument);
typedef int create_fn(pthread_t *thread, const pthread_attr_t *attributes, thread_fn *run,
		      void *argument);

struct start {
	thread_fn *run;
	void *argument;
};

/* Only the sanitizers that manage threads have this. */
extern size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

/*
 * The lock lasts as long as the mapping, and so through fork, chroot and the closing of every
 * descriptor, which is what a daemon does.
 */
static void keep_watcher(void)
{
	const char *path = secure_getenv(SW_OUTPUT_VARIABLE);
	const char *secret = secure_getenv(SW_WATCHER_VARIABLE);
	struct flock lock = { .l_type = F_RDLCK, .l_len = 1 };
	int fd = path && secret ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK) : -1;

	if (fd < 0)
		return;
	lock.l_start = sw_watcher_id(secret);
	if (!fcntl(fd, F_OFD_SETLK, &lock))
		(void)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	close(fd);
}

__attribute__((constructor)) static void catch_fatal_signals(void)
{
	int saved = errno;

	keep_watcher();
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
	struct start *start;
	int error = EAGAIN;

	if (!create) {
		create = (create_fn *)dlsym(RTLD_NEXT, "pthread_create");
		__atomic_store_n(&known, create, __ATOMIC_RELAXED);
	}
	/* A sanitizer's own code must be the first that a thread runs. */
	if (create && __sanitizer_get_current_allocated_bytes)
		return create(thread, attributes, run, argument);
	start = malloc(sizeof(*start));
	if (create && start) {
		*start = (struct start){ run, argument };
		error = create(thread, attributes, run_thread, start);
	}
	if (error)
		free(start);
	return error;
}
