/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The hot loop, as a template: each user of the walk instantiates it with its own memory read. */
#ifndef SW_WALK_PLAIN_H
#define SW_WALK_PLAIN_H

#include "walk.h"

_Static_assert(SW_METHOD_ORC == SW_METHOD_TABLE + 1, "the loop adds a bit to get the method");

typedef sw_bool sw_read_word_fn(struct sw_walk *walk, sw_addr address, sw_addr *value);

SW_INLINE sw_bool sw_run_plain_masked(struct sw_walk *walk, struct sw_frames *frames,
				      unsigned limit, sw_read_word_fn *read, unsigned word_size,
				      sw_addr signature_mask, sw_addr mode_mask)
{
	const sw_addr first_sp = walk->sp,
		      last_word = walk->stack.start + walk->stack.size - word_size;
	const unsigned table_mark = (walk->mark & SW_MARK_INEXACT) | SW_METHOD_TABLE;
	struct sw_plain_rule plain = walk->plain;
	sw_addr sp = first_sp, fp = walk->fp;
	sw_size count = frames->count;
	sw_bool uncached = 0;

	/* No offset can then wrap around. */
	if (!sw_range_has(walk->stack, sp, word_size) || sp < SW_MAX_PLAIN_SAVE)
		return 0;
	/* What the next step does not need goes straight to memory, which leaves enough registers.
	 */
	do {
		sw_addr cfa = sw_plain_cfa(plain, sp, fp), pc, caller_fp, key;
		sw_addr slot = cfa + (sw_addr)plain.return_offset;
		const struct sw_cached_rule *cached;
		sw_u8 mark;

		/* Saves lie below the CFA, so one that is not below sp is on the stack. */
		if (SW_UNLIKELY(cfa <= sp || cfa > last_word || slot < sp ||
				!read(walk, slot, &pc)))
			break;
		if (plain.fp_offset) {
			sw_addr fp_slot = cfa + (sw_addr)plain.fp_offset;

			if (SW_UNLIKELY(fp_slot < sp || !read(walk, fp_slot, &caller_fp)))
				break;
			fp = caller_fp;
		}
		sp = cfa;
		walk->pc = pc = sw_strip_signature(pc, signature_mask);
		walk->return_slot = slot;
		walk->mark = mark =
			(sw_u8)(table_mark + (plain.cfa & SW_PLAIN_FROM_ORC) / SW_PLAIN_FROM_ORC);
		key = pc + walk->code.key_bias;
		cached = sw_rule_cache_entry(walk->cache, key);
		if (SW_UNLIKELY(pc - walk->code.keyed.start >= walk->code.keyed.size ||
				cached->key != key)) {
			uncached = 1;
			break;
		}
		plain = cached->plain;
		frames->pcs[count] = pc & ~mode_mask;
		frames->marks[count] = mark;
	} while (++count < limit);

	if (sp != first_sp)
		walk->has_rule = 0;
	walk->lag += (unsigned)count - frames->count + uncached;
	frames->count = (unsigned)count;
	walk->sp = sp;
	walk->fp = fp;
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
