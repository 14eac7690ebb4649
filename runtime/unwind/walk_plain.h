/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The hot loop, as a template: each user of the walk instantiates it with its own memory read. */
#ifndef SW_WALK_PLAIN_H
#define SW_WALK_PLAIN_H

#include "walk.h"

typedef sw_bool sw_read_word_fn(struct sw_walk *walk, sw_addr address, sw_addr *value);

SW_INLINE sw_bool sw_run_plain_masked(struct sw_walk *walk, struct sw_frames *frames,
				      unsigned limit, sw_read_word_fn *read, unsigned word_size,
				      sw_addr signature_mask, sw_addr mode_mask)
{
	const sw_addr stack_start = walk->stack.start, last_word = walk->stack.size - word_size;
	const unsigned inexact = walk->mark & SW_MARK_INEXACT;
	struct sw_plain_rule plain = walk->plain;
	sw_addr pc = walk->pc, sp = walk->sp, fp = walk->fp, slot = walk->return_slot;
	unsigned count = frames->count, mark = walk->mark;
	sw_bool uncached = 0;

	if (walk->stack.size < word_size)
		return 0;
	do {
		sw_addr cfa = sw_plain_cfa(plain, sp, fp), caller_pc, caller_fp = fp, key;
		sw_addr pc_slot = cfa + (sw_addr)plain.return_offset;
		sw_addr fp_slot = cfa + (sw_addr)plain.fp_offset;
		const struct sw_cached_rule *cached;

		if (SW_UNLIKELY(cfa <= sp || pc_slot - stack_start > last_word ||
				!read(walk, pc_slot, &caller_pc)))
			break;
		if (plain.fp_offset && SW_UNLIKELY(fp_slot - stack_start > last_word ||
						   !read(walk, fp_slot, &caller_fp)))
			break;
		pc = sw_strip_signature(caller_pc, signature_mask);
		sp = cfa;
		fp = caller_fp;
		slot = pc_slot;
		mark = inexact | (plain.cfa & SW_PLAIN_FROM_ORC ? SW_METHOD_ORC : SW_METHOD_TABLE);
		key = pc + walk->code.key_bias;
		cached = sw_rule_cache_entry(walk->cache, key);
		uncached =
			pc - walk->code.keyed.start >= walk->code.keyed.size || cached->key != key;
		if (SW_UNLIKELY(uncached))
			break;
		plain = cached->plain;
		frames->pcs[count] = pc & ~mode_mask;
		frames->marks[count] = (sw_u8)mark;
	} while (++count < limit);

	if (sp != walk->sp)
		walk->has_rule = 0;
	walk->lag += count - frames->count + uncached;
	frames->count = count;
	walk->pc = pc;
	walk->sp = sp;
	walk->fp = fp;
	walk->return_slot = slot;
	walk->mark = (sw_u8)mark;
	walk->plain = plain;
	return uncached;
}

/*
 * Takes plain steps for as long as the callers are cached, and calls nothing but `read`.
 * Returns true if it ended on a caller that is not: the walk stands there, yet to examine it.
 * The current frame must be reported and plain, and frames->count below the limit.
 */
SW_INLINE sw_bool sw_run_plain(struct sw_walk *walk, struct sw_frames *frames, unsigned limit,
			       sw_read_word_fn *read, unsigned word_size)
{
	return sw_run_plain_masked(walk, frames, limit, read, word_size, 0, 0);
}

/* The same for any CPU, including those whose return addresses carry a signature or a mode. */
SW_INLINE sw_bool sw_run_plain_tagged(struct sw_walk *walk, struct sw_frames *frames,
				      unsigned limit, sw_read_word_fn *read, unsigned word_size)
{
	return sw_run_plain_masked(walk, frames, limit, read, word_size, sw_signature_mask(walk),
				   walk->cpu->mode_mask);
}

#endif
