/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A walk of this process, in three tiers. The hot loop (tracer_hot.h) takes cached compact steps on
 * a known stack, until it meets the last stack's trail (trail.h). tracer.c takes any other cached
 * step. The core (tracer_core.c) vets new addresses, decodes their rules and does all that is
 * unusual.
 */
#ifndef SW_LIB_WALK_TRACER_H
#define SW_LIB_WALK_TRACER_H

#include "lib/stapwind.h"
#include "lib/walk/cache.h"

/* Unloadable objects that one walk can return to without asking the loader again. */
#define SW_TRACER_OBJECTS 4

struct sw_tracer {
	/* The next frame to report. */
	sw_addr pc, sp, fp;
	uintptr_t context; /* its mcontext_t, if the pc is exact */
	sw_u8 mark;

	sw_u8 stop;
	sw_u8 descents;
	sw_u8 objects_met;
	bool is_detailed; /* the output is struct stapwind_frame, not addresses */
	void *output;
	size_t count, max;

	struct sw_trail *trail; /* or null */
	size_t joint;		/* its frame that the walk is expected to come to */

	struct sw_range stack; /* may be read directly */
	struct sw_keys keys;   /* of the last frame looked up */
	struct sw_keys objects[SW_TRACER_OBJECTS];
};

/* Where a walk starts: `context`, or if that is null `caller`. */
struct sw_origin {
	const struct sw_caller *caller;
	const ucontext_t *context;
};

/* Makes tracer->keys those of a frame. False if its rule must not be cached. */
bool sw_tracer_choose_keys(struct sw_tracer *tracer, sw_addr pc, unsigned mark);

/* The cached rule of a frame, or 0. */
sw_entry sw_tracer_find_rule(struct sw_tracer *tracer, sw_addr pc, unsigned mark);

/* Reports at least one frame, or stops. There must be room for one. */
void sw_tracer_step(struct sw_tracer *tracer);

/*
 * Has the core report frames up to one whose rule fits an entry, which it returns. That frame,
 * though reported, stays in the tracer. Returns 0 if the walk has stopped.
 */
sw_entry sw_tracer_consult_core(struct sw_tracer *tracer);

/* Has the core do the whole walk again, with every register. */
void sw_tracer_with_core(struct sw_tracer *tracer, struct sw_origin origin);

struct sw_outcome {
	int count;
	enum sw_stop stop;
};

/* The same with guesses. It leaves `outcome` alone if there is no memory. */
void sw_walk_with_guesses(struct sw_origin origin, struct stapwind_frame *frames, int max,
			  struct sw_outcome *outcome);

/* A checked walk without guesses. */
struct sw_outcome sw_walk_addresses(const struct sw_caller *caller, void **pcs, int max);

enum stapwind_stop sw_public_stop(enum sw_stop stop);
struct stapwind_frame sw_public_frame(sw_addr pc, unsigned mark);

SW_INLINE void sw_tracer_report(struct sw_tracer *tracer, sw_addr pc, unsigned mark)
{
	if (tracer->is_detailed)
		((struct stapwind_frame *)tracer->output)[tracer->count++] =
			sw_public_frame(pc, mark);
	else
		((void **)tracer->output)[tracer->count++] = sw_code_pointer(pc);
}

SW_INLINE bool sw_tracer_is_full(const struct sw_tracer *tracer)
{
	return tracer->count == tracer->max;
}

#endif
