/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Holds all threads of another process still, with ptrace. Unlike a signal, that reaches threads
 * which block signals, runs none of the program's code, and lets most system calls start again.
 */
#ifndef SW_SNAPSHOT_LIVE_THREADS_H
#define SW_SNAPSHOT_LIVE_THREADS_H

#include "runtime/unwind/registers.h"
#include "util/memory.h"

#include <stdbool.h>
#include <sys/types.h>

struct sw_held_thread {
	pid_t id;
	bool is_stopped; /* else it is in a sleep that nothing can interrupt */
	bool has_ended;
	bool lacks_registers; /* all but pc and sp */
	int signal;	      /* that it was about to take, or 0 */
};

struct sw_held_threads {
	struct sw_held_thread *items;
	size_t count, capacity;
};

/* Returns null, or a problem to free. Either way the threads must be released. */
char *sw_hold_threads(struct sw_held_threads *threads, pid_t pid);

/* A thread that has not stopped is let go only when the calling thread ends. */
void sw_release_threads(const struct sw_held_threads *threads);

/*
 * The same for one thread, which is waited for until it stops or *gives_up is set. False if it has
 * not stopped; else it must be released.
 */
bool sw_hold_thread(struct sw_held_thread *thread, pid_t id, const bool *gives_up);

/* Of a held 64-bit thread. False if they cannot be read. */
bool sw_read_held_registers(pid_t id, const struct sw_cpu *cpu, struct sw_registers *registers,
			    sw_addr *thread_pointer);

#endif
