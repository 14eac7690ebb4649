/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/sample/space.h"

#include "snapshot/live/image.h"

#include <elf.h>
#include <string.h>

static sw_addr end_of(const struct sw_sampled_mapping *mapping)
{
	return mapping->range.start + mapping->range.size;
}

/* How many mappings end at or below an address. */
static size_t count_below(const struct sw_address_space *space, sw_addr address)
{
	size_t low = 0, high = space->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (end_of(&space->items[middle]) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct sw_sampled_mapping *sw_space_find(const struct sw_address_space *space,
					       sw_addr address)
{
	const size_t i = count_below(space, address);

	return i < space->count && space->items[i].range.start <= address ? &space->items[i] : NULL;
}

void sw_space_map(struct sw_address_space *space, struct sw_sampled_mapping mapping)
{
	const sw_addr start = mapping.range.start, end = end_of(&mapping);
	const size_t first = count_below(space, start), old_count = space->count;
	struct sw_sampled_mapping pieces[3];
	size_t last = first, count = 0;

	if (end <= start)
		return;
	while (last < space->count && space->items[last].range.start < end)
		last++;
	if (last > first && space->items[first].range.start < start) {
		pieces[count] = space->items[first];
		pieces[count++].range.size = start - space->items[first].range.start;
	}
	if (mapping.file)
		pieces[count++] = mapping;
	if (last > first && end_of(&space->items[last - 1]) > end) {
		const struct sw_sampled_mapping *cut = &space->items[last - 1];

		pieces[count++] =
			(struct sw_sampled_mapping){ { end, end_of(cut) - end },
						     cut->file_offset + (end - cut->range.start),
						     cut->file };
	}
	(void)SW_EXTEND(*space, count);
	memmove(space->items + first + count, space->items + last,
		(old_count - last) * sizeof(*pieces));
	memcpy(space->items + first, pieces, count * sizeof(*pieces));
	space->count -= last - first;
}

void sw_space_copy(struct sw_address_space *space, const struct sw_address_space *from)
{
	space->count = 0;
	for (size_t i = 0; i < from->count; i++)
		*SW_PUSH(*space) = from->items[i];
}

void sw_space_read_live(struct sw_address_space *space, struct sw_sampled_files *files, pid_t tid)
{
	struct sw_live_process process;

	sw_live_process_init(&process, tid);
	sw_reclaim_moved_text(&process);
	if (process.mappings.count)
		space->count = 0;
	for (size_t i = 0; i < process.mappings.count; i++) {
		const struct sw_live_mapping *live = &process.mappings.items[i];
		/* A 32-bit process has another vDSO under the same name. */
		const struct sw_file_claim claim = { .path = live->path,
						     .inode = live->inode,
						     .generation =
							     !live->inode && live->start >> 32 };

		if (live->flags & PF_X)
			sw_space_map(space, (struct sw_sampled_mapping){
						    { live->start, live->end - live->start },
						    live->file_offset,
						    sw_sampled_file(files, &claim) });
	}
	sw_live_process_deinit(&process);
}
