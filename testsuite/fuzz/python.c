/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The reader of Python's frames. The input is which old version it is, and then the answers to its
 * reads, one after another and over and over. So the memory never ends, and never reads the same.
 */
#include "fuzz.h"

#include "languages/python/python.h"

#include <string.h>

#define DEPTH 8
#define MAX_READS 20000000

struct answers {
	struct sw_memory memory;
	struct input all, left;
	unsigned reads;
};

static sw_bool answer(struct sw_memory *memory, sw_addr address, void *bytes, unsigned size)
{
	struct answers *answers = (struct answers *)memory;

	assert(++answers->reads < MAX_READS);
	for (unsigned i = 0; i < size; i++) {
		if (!answers->left.size)
			answers->left = answers->all;
		((uint8_t *)bytes)[i] = (uint8_t)take_number(&answers->left, 1);
	}
	return address % 4096 != 4095;
}

static sw_u32 number_texts(struct sw_memory *memory, const struct sw_interpreted_frame *frame)
{
	(void)memory;
	return frame->name.length;
}

void fuzz(struct input input)
{
	const unsigned choice = (unsigned)take_number(&input, 1);
	const sw_u8 old_minor = choice & 2 ? 9 + (choice & 1) : 0;
	const struct sw_python python = {
		0x10000, old_minor ? 0 : 0x20000, { 0x1000, 0x1000 }, old_minor
	};
	sw_addr pcs[] = { 0x1100, 0x3000, 0x1200 }, sps[] = { 0x7000, 0x7100, 0x7200 };
	sw_u8 marks[SW_COUNT(pcs)] = { 0 };
	const struct sw_frames walked = {
		.pcs = pcs, .sps = sps, .marks = marks, .count = SW_COUNT(pcs)
	};
	const struct sw_native_stack native = { &walked, (choice & 4) != 0, choice & 8 };
	struct sw_interpreted_frame items[DEPTH];
	struct sw_frame_memo memo = { .number_texts = number_texts };
	struct sw_interpreted_frames frames = { .items = items,
						.capacity = DEPTH,
						.memo = choice & 16 ? &memo : NULL };
	struct answers answers = { { answer }, input, input, 0 };
	const enum sw_stop stop = sw_python_frames(&answers.memory, &python, 0, &native, &frames);
	char text[SW_TEXT_ROOM];

	assert(frames.count <= DEPTH);
	assert(!frames.count || stop == SW_STOP_COMPLETE || stop == SW_STOP_DEPTH);
	for (unsigned i = 0; i < frames.count; i++) {
		const unsigned size =
			frames.memo ? 0
				    : sw_read_remote_text(&answers.memory, &items[i].name, text);

		assert(items[i].native_depth <= walked.count);
		assert(!i || items[i].native_depth >= items[i - 1].native_depth);
		assert(size < sizeof(text) && (!size || !text[size]));
	}
}
