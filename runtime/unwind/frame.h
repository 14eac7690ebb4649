/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a walk reports. Each frame is a pc and a mark, which says how the frame was found and
 * whether it was guessed. The walk ends with a stop reason, which says that the stack is complete
 * or why it is not. One list gives both the codes and their texts.
 */
#ifndef SW_FRAME_H
#define SW_FRAME_H

#include "base.h"

#define SW_STOPS(X)                                         \
	X(SW_STOP_NONE, "walking")                          \
	X(SW_STOP_COMPLETE, "complete")                     \
	X(SW_STOP_DEPTH, "depth limit")                     \
	X(SW_STOP_STRING_FULL, "string full")               \
	X(SW_STOP_NO_STACK, "no stack")                     \
	X(SW_STOP_NO_DATA, "no unwind data")                \
	X(SW_STOP_UNSUPPORTED, "unsupported rule")          \
	X(SW_STOP_LOST_REGISTER, "lost register")           \
	X(SW_STOP_UNREADABLE, "unreadable stack")           \
	X(SW_STOP_UNREADABLE_CODE, "unreadable code")       \
	X(SW_STOP_NO_PROGRESS, "no progress")               \
	X(SW_STOP_BAD_RETURN, "bad return address")         \
	X(SW_STOP_LOST_HOOK, "lost return hook")            \
	X(SW_STOP_TABLE_PENDING, "table pending")           \
	X(SW_STOP_NO_HELPER, "no table helper")             \
	X(SW_STOP_TABLE_LIMIT, "table limit")               \
	X(SW_STOP_TASK_RUNNING, "task running")             \
	X(SW_STOP_LOW_STACK, "low kernel stack")            \
	X(SW_STOP_SWITCHED_OFF, "switched off")             \
	X(SW_STOP_FILE_LIMIT, "file limit")                 \
	X(SW_STOP_MAPPINGS_CHANGING, "mappings changing")   \
	X(SW_STOP_UNKNOWN_PYTHON, "unknown Python version") \
	X(SW_STOP_PYTHON_FRAMES, "Python frames unreadable")

#define SW_METHODS(X)                               \
	X(SW_METHOD_REGISTERS, "registers")         \
	X(SW_METHOD_TABLE, "table")                 \
	X(SW_METHOD_ORC, "orc")                     \
	X(SW_METHOD_INTERRUPT, "interrupt")         \
	X(SW_METHOD_FRAME_RECORD, "frame-record")   \
	X(SW_METHOD_CALL, "call")                   \
	X(SW_METHOD_FRAME_POINTER, "frame-pointer") \
	X(SW_METHOD_SNIFF, "sniff")

#define SW_ENUMERATOR(enumerator, text) enumerator,
#define SW_ENUMERATOR_TEXT(enumerator, text) text,

enum sw_stop { SW_STOPS(SW_ENUMERATOR) SW_STOP_COUNT };

/*
 * ORC is the running kernel's own; INTERRUPT reads a signal frame or pt_regs; FRAME_RECORD is a
 * frame pointer that the kernel or a JIT guarantees; CALL is proved by the code, as for a call that
 * went to a bad address. The last two are guesses.
 */
enum sw_method { SW_METHODS(SW_ENUMERATOR) SW_METHOD_COUNT };

/* A frame's mark is its method and these bits. */
enum sw_mark {
	SW_MARK_METHOD = 0x0f,
	SW_MARK_EXACT_PC = 0x10, /* the pc is where execution stands, not a return address */
	SW_MARK_INEXACT = 0x20,	 /* this frame or one nearer the top was guessed */
	SW_MARK_HOOKED = 0x40	 /* the stack held a return hook's trampoline instead */
};

/* The caller's storage for frames, innermost first. */
struct sw_frames {
	sw_addr *pcs;
	sw_u8 *marks;
	unsigned count;
	/* Optional. Each frame's sp, or 0 where a frame record gives only a lower bound for it. */
	sw_addr *sps;
};

/*
 * The address whose rule, name and line describe a frame. A return address is one past the call,
 * and so lies in the next function when the call is the last instruction.
 */
SW_INLINE sw_addr sw_frame_site(sw_addr pc, unsigned mark)
{
	return mark & SW_MARK_EXACT_PC ? pc : pc - 1;
}

SW_INLINE const char *sw_stop_text(enum sw_stop stop)
{
	static const char *const texts[] = { SW_STOPS(SW_ENUMERATOR_TEXT) };

	return texts[stop];
}

SW_INLINE const char *sw_method_text(unsigned mark)
{
	static const char *const texts[] = { SW_METHODS(SW_ENUMERATOR_TEXT) };

	return texts[mark & SW_MARK_METHOD];
}

#endif
