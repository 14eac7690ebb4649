/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Spares a reader the line table and the texts of a frame that it has met before. An address proves
 * nothing, as a code object's may be reused. So a frame is known by a fingerprint of all the words
 * from which its name, file and line were read.
 */
#ifndef SW_LANGUAGES_PYTHON_MEMO_H
#define SW_LANGUAGES_PYTHON_MEMO_H

#include "code.h"

/*
 * Fills in the known frames from *address on, as far as `end` or `room` allow, and moves it past
 * them. Gives their count.
 */
SW_API unsigned sw_python_recall_frames(struct sw_python_reader *reader, sw_addr *address,
					sw_addr end, struct sw_interpreted_frame *frames,
					unsigned room);

/* For a frame that has just been read, from so many bytes of its line table, and numbered. */
SW_API void sw_python_remember_frame(struct sw_python_reader *reader, sw_addr address,
				     const struct sw_interpreted_frame *frame, sw_u32 line_bytes);

#endif
