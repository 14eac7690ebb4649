/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "guess.h"
#include "step.h"

SW_API sw_bool sw_guess_caller(struct sw_walk *walk, struct sw_registers *caller,
			       sw_addr *return_slot, enum sw_method *method)
{
	struct sw_registers frame = { .pc = walk->pc };

	sw_register_set(&frame, walk->cpu->sp, walk->sp);
	sw_register_set(&frame, walk->cpu->fp, walk->fp);
	walk->cpu->frame_record_rule(walk->cpu, &walk->rule);
	walk->has_rule = 0;
	*method = SW_METHOD_FRAME_POINTER;
	return walk->fp >= walk->sp && !sw_step(walk, &walk->rule, &frame, caller, return_slot);
}
