/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A snapshot is a thread that is not running: its registers, some of its memory, and a list of
 * mappings. A core file, a stopped process and a perf sample each give one, and all are walked
 * here.
 */
#ifndef SW_SNAPSHOT_WALK_H
#define SW_SNAPSHOT_WALK_H

#include "runtime/unwind/walk.h"
#include "snapshot/code_file.h"

#include <stdbool.h>
#include <stdint.h>

struct sw_snapshot;

struct sw_snapshot_ops {
	/* The writable memory around an address. */
	bool (*find_stack)(struct sw_snapshot *snapshot, sw_addr address, struct sw_range *stack);
	bool (*is_code)(struct sw_snapshot *snapshot, sw_addr address);
	/* Copies what the snapshot has from this address on, and returns how many bytes. */
	size_t (*read)(struct sw_snapshot *snapshot, sw_addr address, void *bytes, size_t size);
	/* The file that is mapped there, or null. Also gives the offset in it. */
	const struct sw_code_file *(*file_at)(struct sw_snapshot *snapshot, sw_addr address,
					      uint64_t *offset);
	/* True for code that belongs to no file. */
	bool (*is_generated)(struct sw_snapshot *snapshot, sw_addr address);
	/* Optional. Reads what the process sets only once, where `read` may lack that. */
	size_t (*read_setting)(struct sw_snapshot *snapshot, sw_addr address, void *bytes,
			       size_t size);
	/* Optional. Is told of each word that the walk reads from a stack. */
	void (*note_stack_read)(struct sw_snapshot *snapshot, sw_addr address);
	/* Optional. True where memory that `read` lacks may differ from the file. */
	bool (*is_writable)(struct sw_snapshot *snapshot, sw_addr address);
};

/* Make it the first member of a struct of your own. Set the ops, the CPU and the registers. */
struct sw_snapshot {
	struct sw_walk walk;
	const struct sw_snapshot_ops *ops;
	bool lacks_red_zone; /* it has nothing of the stack below sp */
};

/* Appends the thread's frames, up to `limit`. snapshot->walk then tells how the walk ended. */
void sw_snapshot_walk(struct sw_snapshot *snapshot, struct sw_frames *frames, unsigned limit);

/* Copies all or nothing, from the snapshot or else from a file that is mapped there. */
bool sw_snapshot_read(struct sw_snapshot *snapshot, sw_addr address, void *bytes, unsigned size);

#endif
