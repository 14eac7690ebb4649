/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The handler of fatal signals, and the stacks that it runs on. */
#include "lib/crash/deliver.h"
#include "lib/process/memory.h"
#include "lib/stapwind.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Ample for the largest register state that the kernel may save, and for a chained handler. */
#define SIGNAL_STACK_SIZE ((size_t)64 * 1024)

static struct fatal_signal {
	int number;
	const char *name;
	struct sigaction previous;
} fatal_signals[] = {
	{ .number = SIGABRT, .name = "SIGABRT" }, { .number = SIGBUS, .name = "SIGBUS" },
	{ .number = SIGFPE, .name = "SIGFPE" },	  { .number = SIGILL, .name = "SIGILL" },
	{ .number = SIGSEGV, .name = "SIGSEGV" }, { .number = SIGSYS, .name = "SIGSYS" },
	{ .number = SIGTRAP, .name = "SIGTRAP" },
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t signal_stack_key;
static int key_error;
static size_t guard_size;
static struct sw_crash_settings settings;
static int report_fd;

/* The process in which a thread is reporting: a flag would stay set in a child forked meanwhile. */
static long reporter;

/* The first thread to crash ends the process, so the others normally wait here for good. */
static void wait_for_turn(long process)
{
	const long pause[] = { 0, 100000000 }; /* the kernel's timespec, whatever libc's is */

	while (__atomic_exchange_n(&reporter, process, __ATOMIC_ACQUIRE) == process)
		sw_syscall(SYS_nanosleep, (long)pause, 0, 0, 0);
}

/* qemu-user, known by its lack of a vDSO, aborts if it is sent what looks like a fault. */
static bool must_fault_again(const siginfo_t *info)
{
	return info->si_signo == SIGSEGV &&
	       (info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR) &&
	       !sw_auxiliary_value(AT_SYSINFO_EHDR);
}

static void handle(int number, siginfo_t *info, void *context)
{
	long process = sw_syscall(SYS_getpid, 0, 0, 0, 0),
	     thread = sw_syscall(SYS_gettid, 0, 0, 0, 0);
	const struct fatal_signal *fatal = fatal_signals;

	while (fatal->number != number)
		fatal++;
	wait_for_turn(process);
	sw_report_crash(&(struct sw_crash){ &settings, fatal->name, info, context, process, thread,
					    __atomic_load_n(&report_fd, __ATOMIC_RELAXED) });
	/* It arrives as this handler returns, so the core shows the first signal and registers. */
	sigaction(number, &fatal->previous, NULL);
	if (!must_fault_again(info) &&
	    sw_syscall(SYS_rt_tgsigqueueinfo, process, thread, number, (long)info))
		sw_syscall(SYS_tgkill, process, thread, number, 0);
	__atomic_store_n(&reporter, 0, __ATOMIC_RELEASE);
}

static void release_signal_stack(void *block)
{
	stack_t current;

	if (sigaltstack(NULL, &current) ||
	    (current.ss_sp == (char *)block + guard_size &&
	     sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL)))
		return;
	sw_unmap(block, guard_size + SIGNAL_STACK_SIZE);
}

static void copy_variable(char *to, size_t size, const char *name, const char *otherwise)
{
	const char *value = secure_getenv(name);

	if (!value || strlen(value) >= size)
		value = otherwise;
	memcpy(to, value, strlen(value) + 1);
}

static void prepare(void)
{
	copy_variable(settings.command, sizeof(settings.command), SW_COMMAND_VARIABLE,
		      SW_BINDIR "/stapwind");
	copy_variable(settings.output, sizeof(settings.output), SW_OUTPUT_VARIABLE, "");
	copy_variable(settings.secret, sizeof(settings.secret), SW_WATCHER_VARIABLE, "");
	settings.user = geteuid();
	guard_size = sw_auxiliary_value(AT_PAGESZ);
	key_error = pthread_key_create(&signal_stack_key, release_signal_stack);
}

int stapwind_catch_thread(void)
{
	stack_t stack;
	char *block;

	pthread_once(&once, prepare);
	if (key_error)
		return -key_error;
	if (sigaltstack(NULL, &stack))
		return -errno;
	if (!(stack.ss_flags & SS_DISABLE))
		return 0;
	block = pthread_getspecific(signal_stack_key);
	if (!block) {
		block = sw_map_zeroes(guard_size + SIGNAL_STACK_SIZE);
		if (!block)
			return -ENOMEM;
		if (mprotect(block, guard_size, PROT_NONE) ||
		    pthread_setspecific(signal_stack_key, block)) {
			release_signal_stack(block);
			return -ENOMEM;
		}
	}
	stack = (stack_t){ .ss_sp = block + guard_size, .ss_size = SIGNAL_STACK_SIZE };
	return sigaltstack(&stack, NULL) ? -errno : 0;
}

int stapwind_catch(int fd)
{
	struct sigaction ours = { .sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	int status = stapwind_catch_thread();

	if (status)
		return status;
	/* The watcher has a standard error of its own. */
	if (fcntl(fd, F_GETFD) < 0 && !(fd == STDERR_FILENO && *settings.secret))
		return -EBADF;
	__atomic_store_n(&report_fd, fd, __ATOMIC_RELAXED);
	sigfillset(&ours.sa_mask);
	for (size_t i = 0; i < SW_COUNT(fatal_signals); i++) {
		struct sigaction current;

		if (sigaction(fatal_signals[i].number, NULL, &current))
			return -errno;
		/* An ignored signal must stay so, for the programs that this one executes too. */
		if (current.sa_sigaction == handle || current.sa_handler == SIG_IGN)
			continue;
		fatal_signals[i].previous = current;
		if (sigaction(fatal_signals[i].number, &ours, NULL))
			return -errno;
	}
	return 0;
}
