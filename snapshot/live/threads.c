/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/threads.h"

#include "snapshot/core/layout.h"
#include "snapshot/live/process.h"
#include "snapshot/live/task.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

/* In microseconds. A thread may be slow to get a CPU, but one that sleeps on may never stop. */
#define FIRST_PAUSE 20U
#define LONGEST_PAUSE 1000U
#define WAIT_FOR_SLEEPERS 20000U
#define WAIT_FOR_ANY 3000000U

static bool is_held(const struct sw_held_threads *threads, pid_t id)
{
	for (size_t i = 0; i < threads->count; i++)
		if (threads->items[i].id == id)
			return true;
	return false;
}

static char *refusal(pid_t id, int error)
{
	const long tracer = sw_process_status(id, "TracerPid");

	if (tracer)
		return sw_asprintf("process %ld is already tracing it", tracer);
	return sw_asprintf("cannot stop it: %s%s", strerror(error),
			   error == EPERM && geteuid() ? "; try as root" : "");
}

static char *interrupt_new_threads(struct sw_held_threads *threads, pid_t pid)
{
	struct sw_thread_ids ids = sw_list_threads(pid);
	char *problem = ids.count ? NULL : sw_asprintf("%s", strerror(ESRCH));

	for (size_t i = 0; !problem && i < ids.count; i++) {
		const pid_t id = ids.items[i];
		int error;

		if (is_held(threads, id))
			continue;
		error = ptrace(PTRACE_SEIZE, id, 0, 0) ? errno : 0;
		if (!error) {
			ptrace(PTRACE_INTERRUPT, id, 0, 0);
			*SW_PUSH(*threads) = (struct sw_held_thread){ .id = id };
		} else if (sw_process_status(id, "FDSize")) { /* else it has ended */
			problem = refusal(id, error);
		}
	}
	free(ids.items);
	return problem;
}

#ifdef __x86_64__
#define USER_CODE_SEGMENT 0x33	   /* of 64-bit code */
#define RESTART_UNLESS_HANDLED 514 /* the kernel's ERESTARTNOHAND */

/* Any stop makes these calls fail with EINTR. One that has no timeout can start again unnoticed. */
static void restart_endless_wait(pid_t id)
{
	struct user_regs_struct regs;
	long call;

	if (ptrace(PTRACE_GETREGS, id, 0, &regs) || regs.cs != USER_CODE_SEGMENT ||
	    (long)regs.rax != -EINTR)
		return;
	call = (long)regs.orig_rax;
	if (((call == SYS_epoll_wait || call == SYS_epoll_pwait) && (int)regs.r10 < 0) ||
	    (call == SYS_rt_sigtimedwait && !regs.rdx) || (call == SYS_semtimedop && !regs.r10) ||
	    call == SYS_semop) {
		regs.rax = (unsigned long)-RESTART_UNLESS_HANDLED;
		ptrace(PTRACE_SETREGS, id, 0, &regs);
	}
}
#else
static void restart_endless_wait(pid_t id)
{
	(void)id;
}
#endif

/* A stop is not consumed, so that the thread gets any signal in it even if we are killed. */
static void note_stop(struct sw_held_thread *thread)
{
	const int events = WSTOPPED | WEXITED | WNOHANG | __WALL;
	siginfo_t event = { 0 };

	if (!waitid(P_PID, (id_t)thread->id, &event, events | WNOWAIT) && !event.si_pid)
		return;
	thread->is_stopped = event.si_code == CLD_TRAPPED;
	thread->has_ended = !thread->is_stopped;
	if (thread->has_ended)
		waitid(P_PID, (id_t)thread->id, &event, events);
	else if (event.si_status >> 8 != PTRACE_EVENT_STOP)
		thread->signal = event.si_status;
	else if ((event.si_status & 0xff) == SIGTRAP) /* else job control has stopped it */
		restart_endless_wait(thread->id);
}

/* True if a thread has yet to stop, and is worth waiting for after so long. */
static bool awaits_stops(struct sw_held_threads *threads, unsigned waited)
{
	bool awaits = false;

	for (size_t i = 0; i < threads->count; i++) {
		struct sw_held_thread *thread = &threads->items[i];

		if (!thread->is_stopped && !thread->has_ended)
			note_stop(thread);
		if (!awaits && !thread->is_stopped && !thread->has_ended)
			awaits = waited < WAIT_FOR_SLEEPERS ||
				 !sw_task_is_uninterruptible(thread->id);
	}
	return awaits && waited < WAIT_FOR_ANY;
}

static void forget_ended(struct sw_held_threads *threads)
{
	size_t kept = 0;

	for (size_t i = 0; i < threads->count; i++)
		if (!threads->items[i].has_ended)
			threads->items[kept++] = threads->items[i];
	threads->count = kept;
}

char *sw_hold_threads(struct sw_held_threads *threads, pid_t pid)
{
	unsigned waited = 0;
	size_t known;
	char *problem;

	/* A thread may start another before it stops. */
	do {
		known = threads->count;
		problem = interrupt_new_threads(threads, pid);
		for (unsigned pause = FIRST_PAUSE; awaits_stops(threads, waited); waited += pause) {
			usleep(pause);
			pause = pause < LONGEST_PAUSE ? 2 * pause : pause;
		}
	} while (!problem && threads->count > known && waited < WAIT_FOR_ANY);
	forget_ended(threads);
	return problem || threads->count ? problem : sw_asprintf("it has ended");
}

void sw_release_threads(const struct sw_held_threads *threads)
{
	for (size_t i = 0; i < threads->count; i++)
		ptrace(PTRACE_DETACH, threads->items[i].id, 0, (long)threads->items[i].signal);
}

bool sw_hold_thread(struct sw_held_thread *thread, pid_t id, const bool *gives_up)
{
	*thread = (struct sw_held_thread){ .id = id };
	if (ptrace(PTRACE_SEIZE, id, 0, 0))
		return false;
	ptrace(PTRACE_INTERRUPT, id, 0, 0);
	for (unsigned pause = FIRST_PAUSE;
	     note_stop(thread), !thread->is_stopped && !thread->has_ended &&
					!__atomic_load_n(gives_up, __ATOMIC_RELAXED);) {
		usleep(pause);
		pause = pause < LONGEST_PAUSE ? 2 * pause : pause;
	}
	return thread->is_stopped;
}

bool sw_read_held_registers(pid_t id, const struct sw_cpu *cpu, struct sw_registers *registers,
			    sw_addr *thread_pointer)
{
	const struct sw_core_layout *layout = sw_core_layout_for(cpu->elf_machine, ELFCLASS64);
	sw_addr slots[2 * SW_MAX_REGISTERS] = { 0 };
	struct iovec room = { slots, sizeof(slots) };

	if (!layout || ptrace(PTRACE_GETREGSET, id, NT_PRSTATUS, &room))
		return false;
	*registers = (struct sw_registers){ .pc = slots[layout->pc_slot] };
	for (unsigned i = 0; i < cpu->register_count; i++)
		sw_register_set(registers, i, slots[layout->slots[i]]);
	room = (struct iovec){ thread_pointer, sizeof(*thread_pointer) };
	if (layout->thread_pointer_slot)
		*thread_pointer = slots[layout->thread_pointer_slot];
	else
		ptrace(PTRACE_GETREGSET, id, NT_ARM_TLS, &room);
	return true;
}
