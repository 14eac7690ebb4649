/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/interpreted.h"

#include <stdlib.h>

#define MAX_INTERPRETED_FRAMES 4096

struct snapshot_memory {
	struct sw_memory memory;
	struct sw_snapshot *snapshot;
};

static sw_bool read_memory(struct sw_memory *memory, sw_addr address, void *bytes, unsigned size)
{
	return sw_snapshot_read(((struct snapshot_memory *)memory)->snapshot, address, bytes, size);
}

void sw_interpreted_stack_deinit(struct sw_interpreted_stack *stack)
{
	free(stack->frames.items);
	free(stack->scratch.items);
	sw_interner_deinit(&stack->texts);
}

struct sw_interpreted_frames sw_allocate_interpreted_frames(void)
{
	return (struct sw_interpreted_frames){
		.items = sw_calloc(MAX_INTERPRETED_FRAMES, sizeof(struct sw_interpreted_frame)),
		.capacity = MAX_INTERPRETED_FRAMES
	};
}

/* Null if no frame is in one. */
static const struct sw_python *find_interpreter(struct sw_snapshot *snapshot,
						const struct sw_frames *native, sw_addr *bias)
{
	for (unsigned depth = 0; depth < native->count; depth++) {
		const sw_addr site = sw_frame_site(native->pcs[depth], native->marks[depth]);
		uint64_t offset = 0;
		const struct sw_code_file *file = snapshot->ops->file_at(snapshot, site, &offset);
		const struct sw_span *span = file && file->python.runtime
						     ? sw_table_code_span(&file->table, offset, 1)
						     : NULL;

		if (span) {
			*bias = site - (span->address + offset - span->file_offset);
			return &file->python;
		}
	}
	return NULL;
}

static const char *keep_text(struct sw_memory *memory, const struct sw_remote_text *text,
			     struct sw_interpreted_stack *stack)
{
	char bytes[SW_TEXT_ROOM];

	if (!sw_read_remote_text(memory, text, bytes) && text->length)
		stack->status = SW_STOP_PYTHON_FRAMES;
	return sw_keep_text(&stack->texts, bytes);
}

void sw_read_interpreted_stack(struct sw_snapshot *snapshot, const struct sw_frames *native,
			       sw_addr thread_pointer, struct sw_interpreted_stack *stack)
{
	const struct sw_native_stack thread = { native, snapshot->walk.stop == SW_STOP_COMPLETE,
						thread_pointer };
	struct snapshot_memory memory = { { read_memory }, snapshot };
	sw_addr bias = 0;
	const struct sw_python *python = find_interpreter(snapshot, native, &bias);

	stack->frames.count = 0;
	stack->status = SW_STOP_COMPLETE;
	if (!python)
		return;
	if (!stack->scratch.items)
		stack->scratch = sw_allocate_interpreted_frames();
	stack->status = sw_python_frames(&memory.memory, python, bias, &thread, &stack->scratch);
	for (unsigned i = 0; i < stack->scratch.count; i++) {
		const struct sw_interpreted_frame *frame = &stack->scratch.items[i];

		*SW_PUSH(stack->frames) =
			(struct sw_named_frame){ keep_text(&memory.memory, &frame->name, stack),
						 keep_text(&memory.memory, &frame->file, stack),
						 frame->line, frame->native_depth };
	}
	if (stack->status == SW_STOP_PYTHON_FRAMES)
		stack->frames.count = 0;
}
