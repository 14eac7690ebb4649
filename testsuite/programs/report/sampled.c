/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * usage: sampled WAY [MILLISECONDS]
 * Computes or waits in a stack of a known shape. One that computes prints its CPU time in
 * milliseconds as it ends, and one that waits prints a line once it is about to.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, used))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define WORKERS 3

static long milliseconds = 1000;
static char *program;
static pthread_mutex_t locks[2] = { PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER };
static pthread_barrier_t barrier;

static long cpu_time(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void say(const char *line)
{
	puts(line);
	fflush(stdout);
}

static inline __attribute__((always_inline)) void inlined_loop(void)
{
	for (long i = 0; i < 10000000; i++)
		KEEP(i);
}

FRAME static void spins(void)
{
	for (const long end = cpu_time(CLOCK_THREAD_CPUTIME_ID) + milliseconds;
	     cpu_time(CLOCK_THREAD_CPUTIME_ID) < end;)
		inlined_loop();
}

FRAME static void plain(void)
{
	spins();
}

/* What a sample's copy lacks is read a moment later, so the stack has to stay. */
FRAME static void lingers(void)
{
	sleep(1);
}

FRAME static void descends(int depth) /* NOLINT(misc-no-recursion): that is its purpose */
{
	char frame[1024];

	memset(frame, depth, sizeof(frame));
	KEEP(frame);
	if (depth)
		descends(depth - 1);
	else
		spins();
	if (!depth)
		lingers();
	KEEP(frame);
}

FRAME static void deep(void)
{
	descends(299);
}

/* The kernel's copy of a stack ends at the first page that has never been used. */
FRAME static void leaves_untouched(void)
{
	char buffer[24000];

	KEEP(buffer);
	spins();
	lingers();
	KEEP(buffer);
}

static void *on_new_stack(void *function)
{
	((void (*)(void))function)();
	return NULL;
}

static void run_threads(void (*function)(void), int count)
{
	pthread_t threads[WORKERS];
	char name[16];

	for (int i = 0; i < count; i++) {
		pthread_create(&threads[i], NULL, on_new_stack, (void *)function);
		snprintf(name, sizeof(name), "worker-%d", i);
		pthread_setname_np(threads[i], name);
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

FRAME static void untouched(void)
{
	run_threads(leaves_untouched, 1);
}

FRAME static void threads(void)
{
	run_threads(plain, WORKERS);
}

FRAME static void turns(unsigned long path, int depth) /* NOLINT(misc-no-recursion) */
{
	if (!depth) {
		for (long i = 0; i < 10000; i++)
			KEEP(i);
	} else if (path & 1) {
		turns(path >> 1, depth - 1);
		__asm__ volatile("nop");
	} else {
		turns(path >> 1, depth - 1);
	}
}

/* Nearly every sample has a stack and a process name of its own. */
FRAME static void wanders(void)
{
	char name[16];

	for (unsigned long i = 0; cpu_time(CLOCK_THREAD_CPUTIME_ID) < milliseconds; i++) {
		snprintf(name, sizeof(name), "w%x", (unsigned)i);
		pthread_setname_np(pthread_self(), name);
		turns(i * 0x9e3779b97f4a7c15 >> 20, 39);
	}
}

FRAME static void in_child(void)
{
	spins();
	_exit(0);
}

/* One child computes, and one runs this program again. */
FRAME static void forks(void)
{
	char time[32];

	snprintf(time, sizeof(time), "%ld", milliseconds);
	if (!fork())
		in_child();
	if (!fork())
		_exit(execl(program, program, "deep", time, NULL));
	while (wait(NULL) > 0)
		;
}

FRAME static void goes_on(void)
{
	say("ready");
	milliseconds = 3600000;
	run_threads(plain, 1);
}

FRAME static void dozes(void)
{
	usleep((useconds_t)milliseconds * 1000);
}

FRAME static void both(void)
{
	spins();
	dozes();
}

FRAME static void takes_both_locks(void)
{
	const int first = pthread_barrier_wait(&barrier) != 0;

	pthread_mutex_lock(&locks[first]);
	if (pthread_barrier_wait(&barrier))
		say("ready");
	pthread_mutex_lock(&locks[!first]);
}

FRAME static void deadlock(void)
{
	pthread_barrier_init(&barrier, NULL, 2);
	run_threads(takes_both_locks, 2);
}

/* As with vfork, nothing but SIGKILL wakes the parent until its child has ended. */
FRAME static void stuck(void)
{
	const pid_t parent = getpid();

	if (syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0))
		return;
	say("ready");
	while (getppid() == parent && access("unstick", F_OK))
		usleep(10000);
	_exit(0);
}

/* Says so if its wait ever fails. */
FRAME static void polls(void)
{
	const int epoll = epoll_create1(0);
	struct epoll_event event;

	say("ready");
	epoll_wait(epoll, &event, 1, -1);
	say("interrupted");
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
	(void)number;
	signals++;
}

/* Signals itself until a file appears, and says so if one does not arrive. */
FRAME static void signalled(void)
{
	signal(SIGRTMIN, count_signal);
	say("ready");
	while (access("enough", F_OK)) {
		signals = 0;
		raise(SIGRTMIN);
		if (signals != 1)
			say("a signal was lost");
	}
}

int main(int argc, char **argv)
{
#define WAY(function)               \
	{                           \
#function, function \
	}
	static const struct {
		const char *name;
		void (*function)(void);
	} ways[] = { WAY(plain), WAY(deep),    WAY(untouched), WAY(threads),
		     WAY(forks), WAY(goes_on), WAY(both),      WAY(deadlock),
		     WAY(stuck), WAY(polls),   WAY(signalled), WAY(wanders) };

	program = argv[0];
	if (argc > 2)
		milliseconds = strtol(argv[2], NULL, 10);
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(argv[1], ways[i].name))
			ways[i].function();
	printf("%ld\n", cpu_time(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
