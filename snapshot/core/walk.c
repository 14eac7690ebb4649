/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A thread of a dumped process, as a snapshot. */
#include "snapshot/walk.h"

#include "snapshot/process.h"

struct core_snapshot {
	struct sw_snapshot snapshot;
	struct sw_core_process *process;
};

static struct sw_core_process *process_of(struct sw_snapshot *snapshot)
{
	return ((struct core_snapshot *)snapshot)->process;
}

static bool find_stack(struct sw_snapshot *snapshot, sw_addr address, struct sw_range *stack)
{
	const struct sw_core_segment *segment =
		sw_core_segment_at(&process_of(snapshot)->core, address);

	if (!segment || !(segment->flags & PF_W))
		return false;
	*stack = segment->range;
	return true;
}

static bool is_writable(struct sw_snapshot *snapshot, sw_addr address)
{
	struct sw_range unused;

	return find_stack(snapshot, address, &unused);
}

static size_t read_memory(struct sw_snapshot *snapshot, sw_addr address, void *bytes, size_t size)
{
	const struct sw_core_file *core = &process_of(snapshot)->core;
	const size_t held = sw_core_read(core, address, bytes, size);

	return held || !core->more_memory ||
			       !core->more_memory->read(core->more_memory, address, bytes,
							(unsigned)size)
		       ? held
		       : size;
}

/* gcore has no segment for a mapping that it leaves out, so then the file's own headers tell. */
static bool is_code(struct sw_snapshot *snapshot, sw_addr address)
{
	const struct sw_core_segment *segment =
		sw_core_segment_at(&process_of(snapshot)->core, address);
	const struct sw_core_object *object;
	uint64_t offset, linked;

	if (segment)
		return (segment->flags & PF_X) != 0;
	object = sw_core_object_at(process_of(snapshot), address, &offset);
	return object && sw_core_object_address(object, offset, &linked);
}

static const struct sw_code_file *file_at(struct sw_snapshot *snapshot, sw_addr address,
					  uint64_t *offset)
{
	const struct sw_core_object *object =
		sw_core_object_at(process_of(snapshot), address, offset);

	return object ? &object->file : NULL;
}

static size_t read_setting(struct sw_snapshot *snapshot, sw_addr address, void *bytes, size_t size)
{
	const struct sw_live_process *live = process_of(snapshot)->live;

	return live ? sw_live_read(live, address, bytes, size) : 0;
}

static bool is_generated(struct sw_snapshot *snapshot, sw_addr address)
{
	uint64_t offset;

	return is_code(snapshot, address) && !file_at(snapshot, address, &offset);
}

void sw_core_walk_thread(struct sw_core_process *process, const struct sw_core_thread *thread,
			 struct sw_frames *frames, unsigned limit, struct sw_walk *result,
			 struct sw_interpreted_stack *interpreted)
{
	static const struct sw_snapshot_ops ops = { .find_stack = find_stack,
						    .is_code = is_code,
						    .read = read_memory,
						    .file_at = file_at,
						    .is_generated = is_generated,
						    .read_setting = read_setting,
						    .is_writable = is_writable };
	struct core_snapshot core = { .snapshot.ops = &ops, .process = process };

	core.snapshot.walk.given.cpu = process->core.cpu;
	core.snapshot.walk.given.signature_mask = process->core.signature_mask;
	core.snapshot.walk.anchor.registers = thread->registers;
	sw_snapshot_walk(&core.snapshot, frames, limit);
	if (interpreted)
		sw_read_interpreted_stack(&core.snapshot, frames, thread->thread_pointer,
					  interpreted);
	*result = core.snapshot.walk;
	result->given.ops = NULL;
}
