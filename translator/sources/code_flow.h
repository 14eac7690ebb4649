/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Derives the rules of a function that has no unwind data, by following every path from its entry.
 * They are kept only if that proves them: all paths to an instruction give its frame one shape, and
 * each instruction leads on to a return or tail call at which the frame is gone. So a function that
 * calls one which never returns, and seems to run on into the next, gets none.
 */
#ifndef SW_TRANSLATOR_SOURCES_CODE_FLOW_H
#define SW_TRANSLATOR_SOURCES_CODE_FLOW_H

#include "translator/object.h"
#include "translator/rows.h"
#include "util/intern.h"

/* Start with the first three set. Addresses of code have their Thumb bit. */
struct sw_code_flow {
	struct sw_object *object;
	struct sw_interner *rules;
	const sw_rows *described; /* by the object's own unwind data */
	struct sw_runs runs;	  /* the result */
	struct sw_interner entries;
	unsigned decoded;
};

/* False outside the code, in code that has a rule, or when too much has been decoded. */
bool sw_code_flow_decode(struct sw_code_flow *flow, sw_addr pc, struct sw_instruction *instruction);

void sw_code_flow_add_entry(struct sw_code_flow *flow, sw_addr pc);

/* Derives what it can of the entries' functions and of those that they call, and frees the flow. */
sw_rows sw_code_flow_finish(struct sw_code_flow *flow);

#endif
