/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * libstapwind: stack traces of the running program. See stapwind(3).
 *
 * Functions marked "signal-safe" take no lock, never call malloc, keep errno and need at most
 * 2 KiB of stack, from the first call on. Any thread may call any function at any time.
 */
#ifndef STAPWIND_H
#define STAPWIND_H

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lazy binding would take more stack than the walk, so calls bypass the PLT where they can. */
#if defined(__has_attribute)
#if __has_attribute(__noplt__)
#define STAPWIND_API __attribute__((__visibility__("default"), __noplt__))
#endif
#endif
#ifndef STAPWIND_API
#define STAPWIND_API __attribute__((__visibility__("default")))
#endif

/*
 * As backtrace(3): stores up to `max` addresses, the caller's first, and returns how many. It
 * stops where it would have to guess, and survives any damage to the stack. Signal-safe.
 */
STAPWIND_API int stapwind_backtrace(void **pcs, int max);

/* The same without checks on stack reads: a damaged stack may crash it. Signal-safe. */
STAPWIND_API int stapwind_backtrace_unchecked(void **pcs, int max);

/* Why a walk gave no more frames. Later releases may add values. */
enum stapwind_stop {
	STAPWIND_STOP_COMPLETE = 1, /* the stack is whole, and nothing was guessed */
	STAPWIND_STOP_DEPTH = 2,
	STAPWIND_STOP_NO_DATA = 3,
	STAPWIND_STOP_UNSUPPORTED = 4,
	STAPWIND_STOP_LOST_REGISTER = 5,
	STAPWIND_STOP_UNREADABLE = 6,
	STAPWIND_STOP_NO_PROGRESS = 7,
	STAPWIND_STOP_BAD_RETURN = 8,
	STAPWIND_STOP_UNREADABLE_CODE = 9,
	STAPWIND_STOP_NO_MEMORY = 10
};

/* How a frame was found. Later releases may add values. */
enum stapwind_method {
	STAPWIND_METHOD_REGISTERS = 1,	   /* the first frame */
	STAPWIND_METHOD_TABLE = 2,	   /* unwind data */
	STAPWIND_METHOD_INTERRUPT = 3,	   /* a signal interrupted it */
	STAPWIND_METHOD_CALL = 4,	   /* the code proves it, as for a null call */
	STAPWIND_METHOD_FRAME_POINTER = 5, /* a guess */
	STAPWIND_METHOD_SNIFF = 6	   /* a guess */
};

/* Execution stands at pc. Otherwise pc is a return address: look up names and lines at pc - 1. */
#define STAPWIND_FRAME_EXACT_PC 1U
/* This frame, or one before it, was guessed. */
#define STAPWIND_FRAME_INEXACT 2U

struct stapwind_frame {
	void *pc;
	enum stapwind_method method;
	unsigned flags; /* STAPWIND_FRAME_* */
};

/* Where unwind data is missing, go on by guessing. */
#define STAPWIND_WALK_GUESS 1U

/*
 * Walks from `context`, as a signal handler or getcontext(3) gave it, or from the caller if it is
 * null. Returns the number of frames stored, or -EINVAL for an unknown flag. `stop` may be null;
 * after a guess it says why the first one was needed. Signal-safe.
 */
STAPWIND_API int stapwind_walk(const ucontext_t *context, struct stapwind_frame *frames, int max,
			       unsigned flags, enum stapwind_stop *stop);

/* A word or two for a value; "unknown" for one that this release lacks. Signal-safe. */
STAPWIND_API const char *stapwind_stop_text(enum stapwind_stop stop);
STAPWIND_API const char *stapwind_method_text(enum stapwind_method method);

/*
 * A number for the caller's stack: the same for the same addresses, in every thread, for the life
 * of the process. 0 if the stack is new and there is no room for it. Signal-safe.
 */
STAPWIND_API uint32_t stapwind_backtrace_id(void);

/*
 * Stores up to `max` addresses of a numbered stack and returns how many it has in all, or -ENOENT
 * if no stack has that number. `stop` may be null. Signal-safe.
 */
STAPWIND_API int stapwind_id_frames(uint32_t id, void **pcs, int max, enum stapwind_stop *stop);

/* The rest are not signal-safe. They return 0 or a negative errno value. */

/* Sets the room for numbered stacks, from 1 to 2^26 frames. -EBUSY once there is any. */
STAPWIND_API int stapwind_id_reserve(uint32_t frames);

/*
 * Promises that this memory stays readable until it is unregistered, so that walks on it need no
 * system call. -EEXIST if it overlaps a registered stack; -ENOENT if none starts there.
 */
STAPWIND_API int stapwind_register_stack(const void *start, size_t size);
STAPWIND_API int stapwind_unregister_stack(const void *start);

enum stapwind_format { STAPWIND_FORMAT_EH_FRAME = 1, STAPWIND_FORMAT_SFRAME = 2 };

/*
 * Describes generated code. `data` is a whole section, whose relative addresses count from where
 * it is now; it is copied. -EEXIST if the code overlaps other code, -ENOEXEC if the data is damaged
 * or describes none of it, -ENOTSUP for an unknown SFrame version.
 */
STAPWIND_API int stapwind_register_code(const void *start, size_t size, enum stapwind_format format,
					const void *data, size_t data_size);

/* Never waits for a walk; the code may be unmapped at once. -ENOENT if none starts there. */
STAPWIND_API int stapwind_unregister_code(const void *start);

/*
 * From now on a fatal signal writes the stack to `fd` before it takes its course. To report a
 * stack overflow, each thread but the caller must also call stapwind_catch_thread.
 */
STAPWIND_API int stapwind_catch(int fd);
STAPWIND_API int stapwind_catch_thread(void);

#ifdef __cplusplus
}
#endif

#endif
