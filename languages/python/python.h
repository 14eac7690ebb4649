/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * CPython 3.9 to 3.15 in a 64-bit process, also free-threaded. It takes only symbols that every
 * build exports. _PyRuntime leads to each thread's state, and that to its chain of frames.
 *
 * Since 3.11, each call of the evaluation loop keeps a record among its own locals, and the frames
 * that it runs lead up to that. So the record's address tells the native frame, whatever the
 * compiler has made of the loop. Before, each frame has a call of its own, and those are counted.
 */
#ifndef SW_LANGUAGES_PYTHON_PYTHON_H
#define SW_LANGUAGES_PYTHON_PYTHON_H

#include "../interpreter.h"

#define SW_PYTHON_LOOP "_PyEval_EvalFrameDefault"

/* Addresses are as linked. All zeroes is no interpreter. */
struct sw_python {
	sw_addr runtime;
	sw_addr version;      /* of Py_Version, since 3.11 */
	struct sw_range loop; /* the evaluation loop */
	sw_u8 old_minor;      /* 9 or 10; 0 for any other */
};

SW_API void sw_python_recognise(struct sw_python *python, sw_find_symbol_fn *find_symbol,
				void *object);

/*
 * `bias` leads from an address as linked to one as loaded. Gives SW_STOP_COMPLETE, also for a
 * thread that runs no Python; SW_STOP_DEPTH if the outer frames had no room; or why there are no
 * frames.
 */
SW_API enum sw_stop sw_python_frames(struct sw_memory *memory, const struct sw_python *python,
				     sw_addr bias, const struct sw_native_stack *native,
				     struct sw_interpreted_frames *frames);

/* Reads all that the above may need for any thread, for a memory that keeps what is read of it. */
SW_API void sw_python_read_all(struct sw_memory *memory, const struct sw_python *python,
			       sw_addr bias, struct sw_interpreted_frames *scratch,
			       char *text_scratch);

/* Does a file of this name, without its folder, hold the interpreter and nothing else? */
SW_API sw_bool sw_python_owns_file(const char *name);

#endif
