/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What is known of a thread at the moment of a sample. */
#ifndef SW_SNAPSHOT_SAMPLE_SAMPLE_H
#define SW_SNAPSHOT_SAMPLE_SAMPLE_H

#include "snapshot/interpreted.h"
#include "snapshot/sample/space.h"

struct sw_sample {
	struct sw_sampled_files *files;
	const struct sw_address_space *space;
	pid_t tid;
	const struct sw_cpu *cpu;
	struct sw_registers registers;
	const void *stack; /* from sp on */
	size_t stack_size;
	struct sw_cursor chain; /* optional: the pcs that the kernel has found by frame pointers */
	bool is_at_rest;	/* the caller will prove that the thread has not run since */
	struct sw_interpreted_stack *interpreted; /* optional, at rest; the frames then need sps */
	sw_addr thread_pointer;			  /* or 0 */
};

#endif
