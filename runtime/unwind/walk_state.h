/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The state of a walk, which all parts of the core share. It has four parts with different owners:
 *   given    set by the caller, and only read by the core
 *   frame    the frame that the walk stands in; walk.c moves it and check_frame.c describes it
 *   anchor   all the registers, for the general step
 *   scratch  written only by the code in guess/
 */
#ifndef SW_UNWIND_WALK_STATE_H
#define SW_UNWIND_WALK_STATE_H

#include "frame.h"
#include "guess/scratch.h"
#include "registers.h"
#include "rule_cache.h"

/* Steps that may lower sp (signals, interrupts, stack switches), so that no cycle goes on. */
#define SW_MAX_DESCENTS 16
/* Frames in a row that may be passed over as hidden. */
#define SW_MAX_HIDDEN_FRAMES 64

enum sw_code_flag {
	SW_CODE_HIDDEN = 1,    /* its frames are walked but not reported */
	SW_CODE_TRANSIENT = 2, /* its rules must not be cached */
	SW_CODE_TRUSTED = 4,   /* return addresses here need not be seen to follow a call */
	SW_CODE_OTHER_SIDE = 8 /* not this stack's code: user space, to a kernel walk */
};

/* A piece of executable memory. Its rules are cached only within the range of its keys. */
struct sw_code {
	struct sw_keys keys;
	unsigned flags;
};

/* A return to a caller. Which of these a return hook records depends on the hook and the CPU. */
struct sw_return {
	sw_addr slot;	/* where the address was stored, or 0 */
	sw_addr sp, fp; /* the caller's; an unknown fp is 0 */
};

enum sw_trust { SW_TRUST_NONE, SW_TRUST_GUESS, SW_TRUST_FULL };

/* The frames whose sps are from `start` to `end` are linked by frame records: see generated.h. */
struct sw_run {
	sw_addr start, end;
	enum sw_trust trust;
};

struct sw_walk;

typedef sw_bool sw_find_stack_fn(struct sw_walk *walk, sw_addr address, struct sw_range *stack);
typedef sw_bool sw_find_code_fn(struct sw_walk *walk, sw_addr address, struct sw_code *code);
typedef void sw_run_cached_fn(struct sw_walk *walk, struct sw_frames *frames, unsigned limit);

/* Embed the walk in a struct of your own to give these their state. */
struct sw_walk_ops {
	/* The stack that holds an address. Stack reads stay inside what this reports. */
	sw_find_stack_fn *find_stack;
	/* Reads a word of the walk's CPU, zero-extended. */
	sw_bool (*read_stack)(struct sw_walk *walk, sw_addr address, sw_addr *value);
	/* Reads instructions or the data that they refer to, all or nothing. */
	sw_bool (*read_bytes)(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size);
	/* False if the address is not executable. */
	sw_find_code_fn *find_code;
	/*
	 * Sets the rule, to SW_RULE_NONE if there is none, and returns where it came from. The site
	 * need not be the one that find_code saw last. What comes from a table or from ORC may be
	 * cached, so it must depend on the site alone.
	 */
	enum sw_method (*find_rule)(struct sw_walk *walk, sw_addr site, struct sw_rule *rule);
	/*
	 * Optional. If *pc is a return hook's trampoline, replaces it with the real return address.
	 * False if it is one and that address cannot be found.
	 */
	sw_bool (*unhook)(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc);
	/* Optional. Without it, generated code is guessed like any other that has no rule. */
	enum sw_maker (*find_maker)(struct sw_walk *walk, sw_addr site);
	/* Optional, with a cache: an instance of sw_run_cached, from walk_cached.h. */
	sw_run_cached_fn *run_cached;
};

struct sw_walk_given {
	const struct sw_walk_ops *ops;
	const struct sw_cpu *cpu;
	struct sw_rule_cache *cache; /* or null */
	/* The bits above the target's addresses, or 0 for the CPU's usual ones. */
	sw_addr signature_mask;
	sw_bool may_guess; /* may be turned on later, to go on from where the walk stopped */
};

enum sw_rule_origin { SW_ORIGIN_LOOKUP, SW_ORIGIN_SIGRETURN, SW_ORIGIN_END, SW_ORIGIN_ENTRY };
enum sw_progress { SW_FRAME_NEW, SW_FRAME_CHECKED, SW_FRAME_REPORTED };

struct sw_frame {
	sw_addr pc;	     /* unlike a reported pc, it keeps its Thumb bit */
	sw_addr sp, fp;	     /* an unknown fp is 0 */
	sw_addr return_slot; /* where a new frame's pc was read from */
	sw_bool sp_is_bound; /* the real sp may be higher */
	sw_u8 mark;
	sw_u8 progress;
	sw_bool has_rule;  /* a frame that came from the cache has only `compact` */
	sw_u8 rule_origin; /* how to fetch the rule again */
	enum sw_method rule_method;
	struct sw_code code;
	sw_compact_rule compact; /* or 0 */
	struct sw_rule rule;
};

/*
 * Cached steps track only pc, sp and fp. The anchor has all the registers, as they were `lag`
 * cached steps ago. The rare rule that needs another register has those steps replayed first.
 */
struct sw_anchor {
	unsigned lag;
	/*
	 * Scratch registers that a leaf function has probably left alone. Hand-written code may
	 * keep its CFA or return address in one while it calls a helper of its own. Its rule would
	 * be wrong after the call unless the helper preserved that register.
	 */
	sw_u32 presumed;
	sw_u8 mark;
	struct sw_registers registers;
};

struct sw_walk {
	struct sw_walk_given given;

	/* How the walk has gone so far. */
	enum sw_stop stop;
	enum sw_stop guess_cause; /* why the first guess was needed */
	sw_addr gap_site;	  /* the first site that had no usable rule, or 0 */
	struct sw_range stack;	  /* the one that was read last */
	unsigned descents;
	unsigned hidden_run;
	struct sw_run run; /* the last that was met */

	struct sw_frame frame;
	struct sw_anchor anchor;
	struct sw_guess_scratch scratch;
};

SW_INLINE sw_addr sw_walk_site(const struct sw_walk *walk)
{
	return sw_frame_site(sw_pc_address(walk->given.cpu, walk->frame.pc), walk->frame.mark);
}

SW_INLINE sw_bool sw_is_in_run(const struct sw_walk *walk)
{
	return walk->frame.sp < walk->run.end && walk->frame.sp >= walk->run.start;
}

SW_INLINE sw_addr sw_signature_mask(const struct sw_walk *walk)
{
	return walk->given.cpu->signature_mask && walk->given.signature_mask
		       ? walk->given.signature_mask
		       : walk->given.cpu->signature_mask;
}

/* Strips arm64's pointer authentication. An address that is not signed stays as it is. */
SW_INLINE sw_addr sw_unsigned_pc(const struct sw_walk *walk, sw_addr pc)
{
	return SW_LINKED_CPUS && walk->given.cpu->signature_mask
		       ? sw_strip_signature(pc, sw_signature_mask(walk))
		       : pc;
}

/* The current frame's cache key, if its code has one for its pc. */
SW_INLINE sw_u64 sw_walk_key(const struct sw_walk *walk)
{
	return sw_key(&walk->frame.code.keys, walk->frame.pc, walk->frame.mark);
}

SW_INLINE sw_bool sw_recall_rule(struct sw_walk *walk)
{
	walk->frame.compact = sw_cache_find(walk->given.cache, sw_walk_key(walk));
	return walk->frame.compact != 0;
}

SW_INLINE void sw_forget_rule(struct sw_walk *walk)
{
	walk->frame.has_rule = 0;
	walk->frame.rule_origin = SW_ORIGIN_LOOKUP;
}

SW_INLINE void sw_append_frame(struct sw_walk *walk, struct sw_frames *frames)
{
	const unsigned count = frames->count;

	frames->pcs[count] = sw_pc_address(walk->given.cpu, walk->frame.pc);
	frames->marks[count] = walk->frame.mark;
	if (frames->sps)
		frames->sps[count] = walk->frame.sp_is_bound ? 0 : walk->frame.sp;
	frames->count = count + 1;
	walk->frame.progress = SW_FRAME_REPORTED;
	walk->hidden_run = 0;
}

#endif
