/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds a thread's chain of frames, and gives each its place among the native ones. */
#include "memo.h"

#define SW_MAX_PYTHON_THREADS 2048
#define SW_MAX_PYTHON_STEPS 16384 /* frames in all of a stack's chains, shown or not */
#define SW_MAX_MEMO_STEPS 1024	  /* each may load hundreds of words */
#define SW_LINE_BUDGET (128 * 1024)
/* A pthread_t is the thread pointer on x86_64, and lies a little below it on aarch64. */
#define SW_PTHREAD_DISTANCE 4096
/* In a _PyCFrame: of 3.11, and of 3.12. */
enum { SW_RECORD_CURRENT_IN_11 = 8, SW_RECORD_PREVIOUS_IN_11 = 16, SW_RECORD_CURRENT_IN_12 = 0 };

struct sw_python_walk {
	struct sw_python_reader reader;
	const struct sw_native_stack *native; /* null if frames are only read */
	struct sw_interpreted_frames *frames;
	struct sw_range loop; /* as loaded */
	unsigned steps;
	unsigned placed, depth; /* frames that have their place, and the depth of the last */
	sw_bool is_cut;
	sw_addr interpreter, thread;
	unsigned threads;
};

static sw_bool sw_start_python_walk(struct sw_python_walk *walk, struct sw_memory *memory,
				    const struct sw_python *python, sw_addr bias)
{
	walk->reader.memory = memory;
	walk->reader.memo = walk->frames->memo;
	walk->reader.budget = SW_LINE_BUDGET;
	walk->loop = (struct sw_range){ python->loop.start + bias, python->loop.size };
	if (!sw_python_find_layout(memory, python, bias, &walk->reader.layout))
		return 0;
	walk->interpreter =
		sw_python_word(memory, python->runtime + bias + walk->reader.layout.interpreters);
	return 1;
}

static sw_bool sw_next_python_thread(struct sw_python_walk *walk)
{
	const struct sw_python_layout *layout = &walk->reader.layout;
	struct sw_memory *memory = walk->reader.memory;

	if (walk->thread)
		walk->thread = sw_python_word(memory, walk->thread + layout->next_thread);
	while (++walk->threads <= SW_MAX_PYTHON_THREADS && !walk->thread && walk->interpreter) {
		walk->thread = sw_python_word(memory, walk->interpreter + layout->threads);
		walk->interpreter =
			sw_python_word(memory, walk->interpreter + layout->next_interpreter);
	}
	return walk->thread && walk->threads <= SW_MAX_PYTHON_THREADS;
}

/* Gives the frames that have no place yet that of the native frame which holds an address. */
static sw_bool sw_place_at_record(struct sw_python_walk *walk, sw_addr record)
{
	const struct sw_frames *native = walk->native ? walk->native->frames : SW_NULL;
	unsigned depth = walk->depth;

	if (!native)
		return 1;
	while (depth + 1 < native->count &&
	       (record < native->sps[depth] || record >= native->sps[depth + 1]))
		depth++;
	/*
	 * Without the thread pointer, only a record in the stack shows that the frames are its own.
	 */
	if (depth + 1 >= native->count) {
		if (walk->native->is_whole || (!walk->native->thread_pointer && !walk->placed))
			return 0;
		depth = native->count;
	}
	for (walk->depth = depth; walk->placed < walk->frames->count; walk->placed++)
		walk->frames->items[walk->placed].native_depth = depth;
	return 1;
}

/* Reads one frame, and moves to the one before it. False if it is damaged. */
static sw_bool sw_take_python_frame(struct sw_python_walk *walk, sw_addr *address)
{
	struct sw_interpreted_frames *frames = walk->frames;
	struct sw_interpreted_frame *frame =
		frames->count < frames->capacity ? &frames->items[frames->count] : SW_NULL;
	const sw_u32 budget = walk->reader.budget;
	const sw_addr here = *address;
	const enum sw_python_frame_kind kind =
		sw_python_read_frame(&walk->reader, here, address, frame);

	/* 3.15 ends each chain with an entry that is not on the stack. */
	if (kind == SW_PYTHON_ENTRY)
		return walk->placed == frames->count || sw_place_at_record(walk, here);
	if (kind != SW_PYTHON_SHOWN)
		return kind == SW_PYTHON_HIDDEN;
	walk->is_cut |= !frame;
	frames->count += frame != SW_NULL;
	if (!frame || !frames->memo)
		return 1;
	frame->number = frames->memo->number_texts(walk->reader.memory, frame);
	if (walk->steps <= SW_MAX_MEMO_STEPS)
		sw_python_remember_frame(&walk->reader, here, frame, budget - walk->reader.budget);
	return 1;
}

/* Reads from a frame up to another. False if the chain is damaged, or does not lead there. */
static sw_bool sw_read_python_chain(struct sw_python_walk *walk, sw_addr frame, sw_addr end)
{
	struct sw_interpreted_frames *frames = walk->frames;

	while (frame != end) {
		if (++walk->steps > SW_MAX_PYTHON_STEPS)
			return 0;
		if (frames->memo && walk->steps <= SW_MAX_MEMO_STEPS) {
			const unsigned known = sw_python_recall_frames(
				&walk->reader, &frame, end, frames->items + frames->count,
				frames->capacity - frames->count);

			frames->count += known;
			walk->steps += known;
		}
		if (frame != end && !sw_take_python_frame(walk, &frame))
			return 0;
	}
	return 1;
}

/* In 3.11 the records have a chain of their own, and each knows its innermost frame. */
static sw_bool sw_read_by_records(struct sw_python_walk *walk, sw_addr record)
{
	struct sw_memory *memory = walk->reader.memory;
	sw_addr frame = sw_python_word(memory, record + SW_RECORD_CURRENT_IN_11);

	while (frame && ++walk->steps <= SW_MAX_PYTHON_STEPS) {
		const sw_addr outer = sw_python_word(memory, record + SW_RECORD_PREVIOUS_IN_11);
		const sw_addr end = sw_python_word(memory, outer + SW_RECORD_CURRENT_IN_11);

		if (!outer || !sw_read_python_chain(walk, frame, end) ||
		    !sw_place_at_record(walk, record))
			return 0;
		record = outer;
		frame = end;
	}
	return !frame;
}

/*
 * From the outermost, each call of the loop takes one frame. The innermost call may have none yet.
 * With `size`, a frame of that size counts as the loop's too, as a cold part of it has no symbol.
 */
static sw_bool sw_place_by_count(struct sw_python_walk *walk, sw_addr *size)
{
	const struct sw_frames *native = walk->native->frames;
	unsigned left = walk->frames->count;
	const sw_addr known_size = *size;
	sw_bool has_spare = 0;

	for (unsigned depth = native->count - 1; depth--;) {
		const sw_addr height = native->sps[depth + 1] - native->sps[depth];

		if (sw_range_has(walk->loop,
				 sw_frame_site(native->pcs[depth], native->marks[depth]), 1))
			*size = depth ? height : *size;
		else if (height != known_size || !known_size)
			continue;
		if (left)
			walk->frames->items[--left].native_depth = depth;
		else
			has_spare |= depth > 0;
	}
	return !left && !has_spare;
}

static sw_bool sw_read_python_thread(struct sw_python_walk *walk)
{
	const struct sw_python_layout *layout = &walk->reader.layout;
	const struct sw_native_stack *native = walk->native;
	sw_addr innermost = sw_python_word(walk->reader.memory, walk->thread + layout->innermost),
		size = 0;

	walk->frames->count = walk->placed = walk->depth = 0;
	walk->is_cut = 0;
	if (layout->minor == 11)
		return sw_read_by_records(walk, innermost);
	if (layout->minor == 12)
		innermost =
			sw_python_word(walk->reader.memory, innermost + SW_RECORD_CURRENT_IN_12);
	if (!sw_read_python_chain(walk, innermost, 0))
		return 0;
	if (layout->minor > 11 || !native || !walk->frames->count)
		return !native || walk->placed == walk->frames->count;
	if (!native->thread_pointer || !native->is_whole || !native->frames->count || walk->is_cut)
		return 0;
	return sw_place_by_count(walk, &size) || (size && sw_place_by_count(walk, &size));
}

/* Then it must have frames. The innermost call may have none yet. */
static sw_bool sw_calls_from_loop(const struct sw_python_walk *walk)
{
	const struct sw_frames *native = walk->native->frames;

	for (unsigned depth = 1; depth < native->count; depth++)
		if (sw_range_has(walk->loop, native->pcs[depth], 1))
			return 1;
	return 0;
}

SW_API enum sw_stop sw_python_frames(struct sw_memory *memory, const struct sw_python *python,
				     sw_addr bias, const struct sw_native_stack *native,
				     struct sw_interpreted_frames *frames)
{
	struct sw_python_walk walk = { .native = native, .frames = frames };
	sw_bool has_failed = 0;

	frames->count = 0;
	/* A program that is starting may not have its version's page yet. Then no thread is found.
	 */
	if (!sw_start_python_walk(&walk, memory, python, bias) &&
	    (!python->version || sw_python_word(memory, python->version + bias)))
		return SW_STOP_UNKNOWN_PYTHON;
	while (sw_next_python_thread(&walk)) {
		if (native->thread_pointer &&
		    native->thread_pointer -
				    sw_python_word(memory,
						   walk.thread + walk.reader.layout.thread_id) >=
			    SW_PTHREAD_DISTANCE)
			continue;
		if (!sw_read_python_thread(&walk))
			has_failed |= native->thread_pointer != 0;
		else if (frames->count)
			return walk.is_cut ? SW_STOP_DEPTH : SW_STOP_COMPLETE;
	}
	frames->count = 0;
	return has_failed || sw_calls_from_loop(&walk) ? SW_STOP_PYTHON_FRAMES : SW_STOP_COMPLETE;
}

SW_API void sw_python_read_all(struct sw_memory *memory, const struct sw_python *python,
			       sw_addr bias, struct sw_interpreted_frames *scratch,
			       char *text_scratch)
{
	struct sw_python_walk walk = { .frames = scratch };

	if (!sw_start_python_walk(&walk, memory, python, bias))
		return;
	while (sw_next_python_thread(&walk)) {
		sw_python_word(memory, walk.thread + walk.reader.layout.thread_id);
		walk.steps = 0;
		walk.reader.budget = SW_LINE_BUDGET;
		sw_read_python_thread(&walk);
		for (unsigned i = 0; i < scratch->count; i++) {
			sw_read_remote_text(memory, &scratch->items[i].name, text_scratch);
			sw_read_remote_text(memory, &scratch->items[i].file, text_scratch);
		}
	}
}
