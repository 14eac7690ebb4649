/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Where no rule covers a pc, the caller is guessed from the code and the words on the stack;
 * doc/internals/fallback.md gives the steps. This is for x86, whose calls push their return
 * address, and linked.h is for ARM. Internal to the core.
 *
 * Both functions need walk->anchor.registers to be at the current frame, and overwrite
 * walk->frame.rule. On success they set the caller's pc and what is known of its registers (sp
 * always), and the address that the pc was read from.
 */
#ifndef SW_UNWIND_GUESS_GUESS_H
#define SW_UNWIND_GUESS_GUESS_H

#include "../walk_state.h"

#define SW_MAX_SNIFFED_WORDS 4096

/* For a pc outside all code: succeeds only if the registers prove which call went there. */
SW_API sw_bool sw_prove_caller(struct sw_walk *walk, struct sw_registers *caller,
			       sw_addr *return_slot);

SW_API sw_bool sw_guess_caller(struct sw_walk *walk, struct sw_registers *caller,
			       sw_addr *return_slot, enum sw_method *method);

#endif
