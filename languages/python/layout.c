/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "layout.h"

#define SW_OLDEST_PYTHON 9
#define SW_FIRST_WITH_DEBUG_OFFSETS 13
#define SW_DEBUG_COOKIE 0x7970677562656478ULL /* "xdebugpy" */
#define SW_DEBUG_FREE_THREADED 16
#define SW_LARGEST_OFFSET (1U << 20)

/* From 3.13 on, the six offsets are those of their places in _Py_DebugOffsets. */
static const struct sw_python_layout sw_python_layouts[] = {
	{ 9, 0, 32, 0, 8, 8, 176, 24, { 24, 32, 104, 8 }, { 104, 112, 120, 40, 8, 0 }, 48, 72 },
	{ 10, 0, 32, 0, 8, 8, 176, 24, { 24, 32, 96, 8 }, { 104, 112, 120, 40, 8, 0 }, 48, 72 },
	{ 11,
	  0,
	  40,
	  0,
	  16,
	  8,
	  152,
	  56,
	  { 48, 32, 56, 69 },
	  { 112, 128, 136, 72, 168, 184 },
	  48,
	  72 },
	{ 12, 0, 40, 0, 72, 8, 136, 56, { 8, 0, 56, 70 }, { 112, 128, 136, 68, 176, 192 }, 40, 56 },
	{ 13,
	  0,
	  40,
	  64,
	  72,
	  168,
	  192,
	  184,
	  { 8, 0, 56, 70 },
	  { 112, 128, 136, 68, 184, 200 },
	  40,
	  56 },
	{ 14,
	  0,
	  40,
	  64,
	  72,
	  192,
	  216,
	  208,
	  { 8, 0, 56, 74 },
	  { 112, 128, 136, 68, 192, 208 },
	  40,
	  56 },
	{ 15,
	  0,
	  40,
	  64,
	  72,
	  192,
	  240,
	  208,
	  { 8, 0, 56, 74 },
	  { 112, 128, 136, 68, 192, 208 },
	  40,
	  56 },
};

SW_API void sw_python_recognise(struct sw_python *python, sw_find_symbol_fn *find_symbol,
				void *object)
{
	struct sw_range runtime, place;

	*python = (struct sw_python){ 0 };
	if (!find_symbol(object, "_PyRuntime", &runtime) ||
	    !find_symbol(object, SW_PYTHON_LOOP, &python->loop))
		return;
	python->runtime = runtime.start;
	if (find_symbol(object, "Py_Version", &place))
		python->version = place.start;
	else if (find_symbol(object, "PyIter_Send", &place))
		python->old_minor = 10;
	else if (find_symbol(object, "PyCMethod_New", &place))
		python->old_minor = 9;
}

static sw_bool sw_starts_with(const char *text, const char *start)
{
	while (*start && *text == *start)
		text++, start++;
	return !*start;
}

SW_API sw_bool sw_python_owns_file(const char *name)
{
	return sw_starts_with(name, "python3") || sw_starts_with(name, "libpython3");
}

static sw_bool sw_follow_debug_offsets(struct sw_memory *memory, sw_addr runtime,
				       struct sw_python_layout *layout)
{
	sw_u32 *const offsets[] = { &layout->interpreters, &layout->next_interpreter,
				    &layout->threads,	   &layout->next_thread,
				    &layout->thread_id,	   &layout->innermost };

	if (sw_python_word(memory, runtime) != SW_DEBUG_COOKIE)
		return 0;
	for (unsigned i = 0; i < SW_COUNT(offsets); i++) {
		const sw_u64 offset = sw_python_word(memory, runtime + *offsets[i]);

		if (!offset || offset > SW_LARGEST_OFFSET)
			return 0;
		*offsets[i] = (sw_u32)offset;
	}
	layout->is_free_threaded = sw_python_word(memory, runtime + SW_DEBUG_FREE_THREADED) != 0;
	if (sw_python_copies_bytecode(layout)) {
		layout->frame.owner += 4;
		layout->code.bytecode += 8;
	}
	return 1;
}

SW_API sw_bool sw_python_find_layout(struct sw_memory *memory, const struct sw_python *python,
				     sw_addr bias, struct sw_python_layout *layout)
{
	const sw_u64 release =
		python->version ? (sw_python_word(memory, python->version + bias) >> 16) - 0x300
				: python->old_minor;

	if (release - SW_OLDEST_PYTHON >= SW_COUNT(sw_python_layouts))
		return 0;
	*layout = sw_python_layouts[release - SW_OLDEST_PYTHON];
	return release < SW_FIRST_WITH_DEBUG_OFFSETS ||
	       sw_follow_debug_offsets(memory, python->runtime + bias, layout);
}
