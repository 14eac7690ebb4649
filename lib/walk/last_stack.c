/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/last_stack.h"

/* Threads take them in turn, and never give them back; two that share one only slow each other. */
#define TRAILS 256

static struct sw_trail trails[TRAILS];

struct sw_trail *sw_trail_assign(void)
{
	static unsigned threads;

	return &trails[__atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED) % TRAILS];
}

static bool has_same_frame_pointers(struct sw_tracer *tracer)
{
	const struct sw_trail *trail = tracer->trail;
	const size_t joint = tracer->joint;

	for (const struct sw_trail_link *link = trail->links;
	     link < trail->links + trail->link_count && link->user >= joint; link++)
		if ((link->saver < joint ? tracer->fp : sw_load(link->slot)) != link->fp) {
			tracer->joint = link->user + 1;
			return false;
		}
	return true;
}

/* From the inside out, so that the loader is asked only about code that is on the stack. */
static bool has_same_code(struct sw_tracer *tracer)
{
	const struct sw_trail *trail = tracer->trail;

	for (unsigned i = trail->run_count; i--;) {
		const struct sw_trail_run *run = &trail->runs[i];

		if (run->outermost >= tracer->joint &&
		    (!sw_tracer_choose_keys(tracer, trail->pcs[run->outermost], 0) ||
		     tracer->keys.bias != run->keys.bias ||
		     tracer->keys.range.start != run->keys.range.start)) {
			tracer->joint = run->outermost + 1;
			return false;
		}
	}
	return true;
}

bool sw_trail_confirm(struct sw_tracer *tracer)
{
	return has_same_frame_pointers(tracer) && has_same_code(tracer);
}

static bool note_code(struct sw_tracer *tracer, unsigned frame, sw_entry rule)
{
	struct sw_trail *trail = tracer->trail;
	struct sw_trail_run *run = trail->runs + trail->run_count;
	const sw_addr pc = trail->pcs[frame];
	const sw_u64 bias = sw_entry_bias(rule, pc);

	if (trail->run_count && run[-1].keys.bias == bias && sw_keys_cover(&run[-1].keys, pc - 1))
		return true;
	if (trail->run_count == SW_TRAIL_RUNS || !sw_tracer_choose_keys(tracer, pc, 0) ||
	    tracer->keys.bias != bias)
		return false;
	*run = (struct sw_trail_run){ tracer->keys, frame };
	trail->run_count++;
	return true;
}

static void note_frame_pointer(struct sw_trail *trail, unsigned frame, sw_entry rule)
{
	struct sw_trail_link *link = trail->links + trail->link_count;

	if (trail->link_count && !link[-1].saver && (rule & SW_ENTRY_SAVES_FP)) {
		link[-1].saver = frame;
		link[-1].slot = (uintptr_t)sw_entry_fp_slot(rule, trail->slots[frame]);
	}
	if (rule & SW_ENTRY_FROM_FP) {
		*link = (struct sw_trail_link){ .fp = (uintptr_t)sw_trail_last_word(trail, frame) -
						      (sw_u16)rule,
						.user = frame };
		trail->link_count++;
	}
}

static void forget_needs_inside(struct sw_trail *trail, size_t joint)
{
	while (trail->run_count && trail->runs[trail->run_count - 1].outermost < joint)
		trail->run_count--;
	while (trail->link_count && trail->links[trail->link_count - 1].user < joint)
		trail->link_count--;
	if (trail->link_count && trail->links[trail->link_count - 1].saver < joint)
		trail->links[trail->link_count - 1].saver = 0;
}

unsigned sw_trail_note_needs(struct sw_tracer *tracer, unsigned count)
{
	forget_needs_inside(tracer->trail, tracer->joint);
	for (unsigned i = 1; i <= count; i++) {
		const sw_entry rule = tracer->trail->rules[(tracer->count - i) % SW_TRAIL_STEPS];
		const unsigned frame = (unsigned)tracer->joint - i;

		/* Only the last link may lack a saver. */
		if (((rule & SW_ENTRY_FROM_FP) && !(rule & SW_ENTRY_SAVES_FP)) ||
		    (!sw_entry_is_never_unloaded(rule) && !note_code(tracer, frame, rule)))
			return i - 1;
		note_frame_pointer(tracer->trail, frame, rule);
	}
	return count;
}

bool sw_trail_restart(struct sw_tracer *tracer, sw_entry rule)
{
	struct sw_trail *trail = tracer->trail;

	trail->run_count = trail->link_count = 0;
	trail->pcs[SW_TRAIL_END - 1] = (uintptr_t)tracer->pc;
	trail->slots[SW_TRAIL_END - 2] = 0;
	tracer->joint = SW_TRAIL_END - 1;
	/* A signal frame may have led to another stack. */
	return tracer->sp <= trail->top &&
	       (sw_entry_is_never_unloaded(rule) || note_code(tracer, SW_TRAIL_END - 1, rule));
}
