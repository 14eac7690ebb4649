/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Python's frames for a crash report. The crashed thread waits while its draft is read, so its
 * stack is walked once more from outside, with the interpreter's frames.
 */
#ifndef SW_CLI_CATCH_INTERPRETED_H
#define SW_CLI_CATCH_INTERPRETED_H

#include "snapshot/interpreted.h"

#include <stdio.h>
#include <sys/types.h>

/* All zeroes has no frames. */
struct sw_crashed_thread {
	sw_addr thread_pointer;
	struct sw_registers registers;
	bool is_read;
	struct sw_frames native;
	struct sw_interpreted_stack interpreted;
	size_t next; /* of those */
};

void sw_crashed_thread_deinit(struct sw_crashed_thread *thread);

/* Takes what follows the first character of a draft's line for the thread. */
void sw_parse_crashed_thread(struct sw_crashed_thread *thread, char *line);

/* Does nothing after the first time. `author` shares the thread's memory. */
void sw_read_crashed_thread(struct sw_crashed_thread *thread, pid_t author);

/* Prints those that run within this native frame, numbered from `number`. Gives how many. */
unsigned sw_print_interpreted_frames(struct sw_crashed_thread *thread, uint64_t depth, uint64_t pc,
				     uint64_t number, FILE *out);

#endif
