/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/crash/deliver.h"
#include "lib/process/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define REPORT_SECONDS 40
#define RETRY_SECONDS 5
#define USUAL_DESCRIPTORS 1024
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* Sanitizers replace the plain names, with functions that lock, and keep state in memory. */
int __clone(int (*run)(void *argument), void *stack_top, int flags, void *argument, ...);
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

static _Alignas(16) char reporter_stack[64 * 1024], namer_stack[16 * 1024];

struct attempt {
	const struct sw_crash *crash;
	bool takes_stack;
	bool is_sandboxed; /* a system call beyond the most basic may be fatal */
	unsigned seconds;
};

struct naming {
	const char *command;
	int input, output;
};

static void close_descriptor(long fd)
{
	sw_syscall(SYS_close, fd, 0, 0, 0);
}

/*
 * Returns once the child has ended or executed a program. Unlike fork(), this runs no handlers,
 * commits no memory, and keeps what the program has marked MADV_DONTFORK, as JITs do their code.
 */
static long start_child(int (*run)(void *argument), char *stack_top, void *argument)
{
	long child = __clone(run, stack_top, CLONE_VM | CLONE_VFORK, argument);

	/* An emulator may insist on the signal that tells of a child's end. */
	return child < 0 && errno == EINVAL
		       ? __clone(run, stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, argument)
		       : child;
}

/* The signal or the status that it ends with. If the program has taken that, assume the best. */
static int failure_of(long child)
{
	int status = 0;

	if (child < 0)
		return 1;
	while (sw_syscall(SYS_wait4, child, (long)&status, __WALL, 0) == -EINTR)
		;
	return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

static void give_up(int number)
{
	sw_syscall(SYS_exit_group, number, 0, 0, 0);
}

static void set_action(int number, void (*action)(int number))
{
	const sw_u64 signals = 1ULL << (number - 1);

	__sigaction(number, &(struct sigaction){ .sa_handler = action }, NULL);
	sw_syscall(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&signals, 0, sizeof(signals));
}

static void limit_time(unsigned seconds)
{
	const long timer[] = { 0, 0, (long)seconds, 0 }; /* the kernel's itimerval */

	set_action(SIGALRM, give_up);
	sw_syscall(SYS_setitimer, ITIMER_REAL, (long)timer, 0, 0);
}

static void lift_limit(int resource)
{
	sw_u64 limits[2] = { 0 };

	if (sw_syscall(SYS_prlimit64, 0, resource, 0, (long)limits))
		return;
	limits[0] = limits[1];
	sw_syscall(SYS_prlimit64, 0, resource, (long)limits, 0);
}

static void make_room(int kept_fd)
{
	static const int resources[] = { RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE,
					 RLIMIT_NPROC };
	const sw_u64 no_core[2] = { 0 };

	/* A sandbox that kills this child must not leave a core of it. */
	sw_syscall(SYS_prlimit64, 0, RLIMIT_CORE, (long)no_core, 0);
	for (size_t i = 0; i < SW_COUNT(resources); i++)
		lift_limit(resources[i]);
	if (!sw_syscall(SYS_close_range, kept_fd + 1, INT_MAX, 0, 0) &&
	    (!kept_fd || !sw_syscall(SYS_close_range, 0, kept_fd - 1, 0, 0)))
		return;
	for (int fd = 0; fd < USUAL_DESCRIPTORS; fd++)
		if (fd != kept_fd)
			close_descriptor(fd);
}

/* Once the watcher has gone, anybody could listen at its address. */
static bool is_trusted(const struct sw_crash_settings *settings, long channel)
{
	struct ucred peer = { .uid = (uid_t)-1 };
	socklen_t size = sizeof(peer);

	return !sw_syscall6(SYS_getsockopt, channel, SOL_SOCKET, SO_PEERCRED, (long)&peer,
			    (long)&size, 0) &&
	       (!peer.uid || peer.uid == settings->user);
}

static bool is_answered(long channel)
{
	struct pollfd answer = { .fd = (int)channel, .events = POLLIN };
	long patience[] = { REPORT_SECONDS, 0 }; /* the kernel's timespec */
	char byte;

	return sw_syscall6(SYS_ppoll, (long)&answer, 1, (long)patience, 0, 0, 0) > 0 &&
	       sw_syscall(SYS_read, channel, (long)&byte, 1, 0) == 1;
}

static bool report_to_watcher(const struct sw_crash *crash)
{
	struct sockaddr_un address;
	const socklen_t size = sw_watcher_address(crash->settings->secret, &address);
	const long channel = sw_syscall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, 0);
	bool is_written = false;

	if (channel < 0)
		return false;
	if (!sw_syscall(SYS_connect, channel, (long)&address, (long)size, 0) &&
	    is_trusted(crash->settings, channel)) {
		sw_report_write(crash, SW_REPORT_DRAFT_FOR_WATCHER, (int)channel);
		sw_syscall(SYS_shutdown, channel, SHUT_WR, 0, 0);
		is_written = is_answered(channel);
	}
	close_descriptor(channel);
	return is_written;
}

/* Passes no environment: ours may be damaged, and would preload this library. */
static int execute_namer(void *argument)
{
	const struct naming *naming = argument;
	const char *const arguments[] = { "stapwind", SW_NAMING_COMMAND, NULL };
	const char *const environment[] = { NULL };
	const int input = fcntl(naming->input, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	const int output = fcntl(naming->output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	limit_time(SW_NAMING_SECONDS);
	if (sw_syscall(SYS_dup3, input, STDIN_FILENO, 0, 0) >= 0 &&
	    sw_syscall(SYS_dup3, output, STDOUT_FILENO, 0, 0) >= 0 &&
	    sw_syscall(SYS_dup3, output, STDERR_FILENO, 0, 0) >= 0)
		sw_syscall(SYS_execve, (long)naming->command, (long)arguments, (long)environment,
			   0);
	return 1;
}

static bool report_through_namer(const struct sw_crash *crash, int fd)
{
	int ends[2] = { -1, -1 };
	long namer;

	if (sw_syscall(SYS_pipe2, (long)ends, O_CLOEXEC, 0, 0))
		return false;
	set_action(SIGCHLD, SIG_DFL);
	namer = start_child(execute_namer, namer_stack + sizeof(namer_stack),
			    &(struct naming){ crash->settings->command, ends[0], fd });
	close_descriptor(ends[0]);
	if (namer > 0)
		sw_report_write(crash, SW_REPORT_DRAFT, ends[1]);
	close_descriptor(ends[1]);
	return !failure_of(namer);
}

static void deliver(const struct attempt *attempt, bool may_start_namer)
{
	const struct sw_crash *crash = attempt->crash;
	const struct sw_crash_settings *settings = crash->settings;
	/* A program that has chosen a descriptor of its own keeps it under `stapwind catch`. */
	const bool is_redirected = crash->fd == STDERR_FILENO;
	long file = -1;
	int fd;

	if (is_redirected && *settings->secret && !attempt->is_sandboxed &&
	    report_to_watcher(crash))
		return;
	if (is_redirected && *settings->output)
		file = sw_syscall(SYS_openat, AT_FDCWD, (long)settings->output,
				  O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0);
	fd = file < 0 ? crash->fd : (int)file;
	if (!may_start_namer || !report_through_namer(crash, fd))
		sw_report_write(crash, SW_REPORT_BARE, fd);
	if (file >= 0)
		close_descriptor(file);
}

static int run_reporter(void *argument)
{
	static const int faults[] = { SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS };
	const struct attempt *attempt = argument;

	/* Before Linux 5.16, dumping a core would kill the program, which shares the memory. */
	for (size_t i = 0; i < SW_COUNT(faults); i++)
		set_action(faults[i], give_up);
	limit_time(attempt->seconds);
	if (!attempt->is_sandboxed)
		make_room(attempt->crash->fd);
	if (attempt->takes_stack)
		sw_report_take_stack(attempt->crash);
	deliver(attempt, attempt->takes_stack && !attempt->is_sandboxed);
	return 0;
}

static long start_reporter(struct attempt attempt)
{
	return start_child(run_reporter, reporter_stack + sizeof(reporter_stack), &attempt);
}

/* A write to a pipe that nobody reads must not change the signal that the program dies of. */
static void discard_signals_of_writes(void)
{
	const long no_time[2] = { 0 };
	const sw_u64 signals = 1ULL << (SIGPIPE - 1) | 1ULL << (SIGXFSZ - 1);

	while (sw_syscall(SYS_rt_sigtimedwait, (long)&signals, 0, (long)no_time, sizeof(signals)) >
	       0)
		;
}

/* Each attempt after the first does without what may have ended the one before. */
static void report_in_child(long reporter, struct attempt attempt)
{
	int failure = failure_of(reporter);

	attempt.seconds = RETRY_SECONDS;
	if (failure == SIGSYS) {
		sw_report_drop_stack();
		attempt.is_sandboxed = true;
		failure = failure_of(start_reporter(attempt));
	}
	if (failure) {
		sw_report_drop_stack();
		attempt.takes_stack = false;
		failure_of(start_reporter(attempt));
	}
}

void sw_report_crash(const struct sw_crash *crash)
{
	const int saved = errno;
	struct attempt attempt = { crash, .takes_stack = true, .seconds = REPORT_SECONDS };
	long reporter = start_reporter(attempt);

	if (reporter > 0) {
		report_in_child(reporter, attempt);
	} else {
		attempt.is_sandboxed = errno != EAGAIN && errno != ENOMEM;
		sw_report_take_stack(crash);
		deliver(&attempt, false);
		discard_signals_of_writes();
	}
	sw_report_drop_stack();
	errno = saved;
}
