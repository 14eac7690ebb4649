/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A small core lacks the heap, but that is where Python keeps its frames and Go its stacks. This
 * copies just the pages that their walks will read.
 */
#ifndef SW_SNAPSHOT_LIVE_HEAP_H
#define SW_SNAPSHOT_LIVE_HEAP_H

#include "languages/python/python.h"
#include "snapshot/live/process.h"
#include "util/intern.h"

/* It is a memory: first that of the process, and once it is closed only what was read of that. */
struct sw_heap_pages {
	struct sw_memory memory;
	const struct sw_live_process *process;
	struct sw_interner addresses;
	SW_VECTOR(char *) pages; /* for each of those, or null if it was unreadable */
	struct sw_python python;
	sw_addr bias;
};

/* Before the process is stopped, as it reads the symbols of its files. */
void sw_heap_pages_init(struct sw_heap_pages *heap, pid_t pid);
void sw_heap_pages_deinit(struct sw_heap_pages *heap);

/* While it is stopped. A thread pointer of 0 stands for none. */
void sw_copy_heap_pages(struct sw_heap_pages *heap, const struct sw_live_process *process,
			const sw_addr *thread_pointers, size_t count);

#endif
