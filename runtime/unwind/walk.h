/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The walk. It allocates nothing, takes no lock and touches memory only through `sw_walk_ops`, so
 * it may run in any context in which those may. It can be paused at any depth and resumed.
 */
#ifndef SW_WALK_H
#define SW_WALK_H

#include "frame.h"
#include "guess/emulate_state.h"
#include "rule_cache.h"

/* Steps that may lower sp (signals, interrupts, stack switches), so that no cycle goes on. */
#define SW_MAX_DESCENTS 16
/* Frames in a row that may be passed over as hidden. */
#define SW_MAX_HIDDEN_FRAMES 64
/* All the guesses of one walk: an instruction or a stack word counts 1, a read of code more. */
#define SW_MAX_GUESS_WORK 65536
#define SW_READ_WORK 8
#define SW_VISITED_BITS 11
#define SW_HARD_FRAMES 4

struct sw_registers {
	sw_addr pc;
	sw_u32 known; /* a bit for each value */
	sw_addr values[SW_MAX_REGISTERS];
};

/* Addresses as loaded. */
struct sw_range {
	sw_addr start;
	sw_addr size;
};

enum sw_code_flag {
	SW_CODE_HIDDEN = 1,    /* its frames are walked but not reported */
	SW_CODE_TRANSIENT = 2, /* its rules must not be cached */
	SW_CODE_TRUSTED = 4,   /* return addresses here need not be seen to follow a call */
	SW_CODE_OTHER_SIDE = 8 /* not this stack's code: user space, to a kernel walk */
};

/*
 * Executable memory. Within `keyed`, address + key_bias is a cache key: never reused, not 0, and
 * with the same top bit as all other keys of its cache.
 */
struct sw_code {
	struct sw_range keyed;
	sw_u64 key_bias;
	unsigned flags;
};

/* A return to a caller. Which of these a return hook records depends on the hook and the CPU. */
struct sw_return {
	sw_addr slot;	/* where the address was stored, or 0 */
	sw_addr sp, fp; /* the caller's; an unknown fp is 0 */
};

enum sw_rule_origin { SW_ORIGIN_LOOKUP, SW_ORIGIN_SIGRETURN, SW_ORIGIN_END };
enum sw_progress { SW_FRAME_NEW, SW_FRAME_CHECKED, SW_FRAME_REPORTED };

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
	/* Reads any of the target's memory, all or nothing: instructions, and what they refer to.
	 */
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
	/* Optional, with a cache: an instance of sw_run_cached, from walk_cached.h. */
	sw_run_cached_fn *run_cached;
};

struct sw_walk {
	const struct sw_walk_ops *ops;
	const struct sw_cpu *cpu;
	struct sw_rule_cache *cache; /* or null */
	sw_bool may_guess; /* may be turned on later, to go on from where the walk stopped */
	/* The bits above the target's addresses, or 0 for the CPU's usual ones. */
	sw_addr signature_mask;

	enum sw_stop stop;
	enum sw_stop guess_cause; /* why the first guess was needed */
	sw_addr gap_site;	  /* the first frame's site that no rule served, or 0 */

	/* The current frame. An unknown fp is 0. Unlike a reported pc, this one carries its mode.
	 */
	sw_addr pc, sp, fp;
	sw_bool sp_is_bound; /* the real sp may be higher */
	sw_addr return_slot; /* where a new frame's pc was read from */
	sw_u8 mark;
	sw_u8 progress;
	struct sw_code code;
	struct sw_range stack;
	struct sw_compact_rule compact;
	sw_bool has_rule;  /* a frame that came from the cache has only `compact` */
	sw_u8 rule_origin; /* how to fetch it again */
	enum sw_method rule_method;
	union {
		struct sw_rule rule;
		sw_u32 visited[(1 << SW_VISITED_BITS) / 32]; /* while a guess follows code */
	};

	/*
	 * Compact steps track only pc, sp and fp. `anchor` has all the registers, as of `lag`
	 * compact steps ago; the rare rule that needs another register replays those steps first.
	 */
	struct sw_registers anchor;
	sw_u8 anchor_mark;
	sw_u32 presumed; /* scratch registers in the anchor that a leaf has perhaps left alone */
	unsigned lag;
	unsigned descents;
	unsigned hidden_run;
	unsigned guess_work;
	/* Frames that took much work to guess, in case they recur: the pc's low bits, and the size.
	 */
	struct sw_hard_frame {
		sw_u32 pc, slot_offset;
	} hard_frames[SW_HARD_FRAMES];
	unsigned hard_frame_count;
	struct sw_emulator emulator;
};

/* Appends frames until there are `limit`, or walk->stop says why there are no more. */
SW_API void sw_walk_frames(struct sw_walk *walk, struct sw_frames *frames, unsigned limit);

/* All that is known of the registers in the frame reported last. Null if the stack has changed. */
SW_API const struct sw_registers *sw_walk_registers(struct sw_walk *walk);

/* SW_STOP_COMPLETE only if the stack is whole and exact; else what first went wrong. */
SW_INLINE enum sw_stop sw_walk_status(const struct sw_walk *walk)
{
	if (walk->guess_cause)
		return walk->guess_cause;
	return walk->stop ? walk->stop : SW_STOP_DEPTH;
}

SW_INLINE sw_addr sw_walk_site(const struct sw_walk *walk)
{
	return sw_frame_site(sw_pc_address(walk->cpu, walk->pc), walk->mark);
}

SW_INLINE sw_addr sw_signature_mask(const struct sw_walk *walk)
{
	return walk->cpu->signature_mask && walk->signature_mask ? walk->signature_mask
								 : walk->cpu->signature_mask;
}

/* It leaves an address without a signature as it is, so every return address goes through it. */
SW_INLINE sw_addr sw_unsigned_pc(const struct sw_walk *walk, sw_addr pc)
{
	return SW_LINKED_CPUS && walk->cpu->signature_mask
		       ? sw_strip_signature(pc, sw_signature_mask(walk))
		       : pc;
}

SW_INLINE sw_bool sw_range_has(struct sw_range range, sw_addr address, sw_addr size)
{
	const sw_addr offset = address - range.start;

	return offset < range.size && (size == 1 || size <= range.size - offset);
}

SW_INLINE sw_bool sw_register_known(const struct sw_registers *registers, unsigned number)
{
	return registers->known >> number & 1;
}

SW_INLINE void sw_register_set(struct sw_registers *registers, unsigned number, sw_addr value)
{
	registers->values[number] = value;
	registers->known |= 1U << number;
}

/* An exact pc has its mode in the status register. */
SW_INLINE void sw_take_mode(const struct sw_cpu *cpu, struct sw_registers *registers)
{
	if (sw_mode_mask(cpu) && sw_register_known(registers, cpu->status_register))
		registers->pc = sw_pc_address(cpu, registers->pc) |
				(registers->values[cpu->status_register] & cpu->status_mode_flag
					 ? cpu->mode_mask
					 : 0U);
}

/* The current frame's, if walk->code.keyed has its pc. */
SW_INLINE sw_u64 sw_walk_key(const struct sw_walk *walk)
{
	return (walk->pc + walk->code.key_bias) ^
	       (walk->mark & SW_MARK_EXACT_PC ? SW_EXACT_KEY : 0);
}

SW_INLINE sw_bool sw_recall_rule(struct sw_walk *walk)
{
	const struct sw_compact_rule *rule;

	if (!sw_rule_cache_find(walk->cache, sw_walk_key(walk), &rule))
		return 0;
	walk->compact = *rule;
	return 1;
}

SW_INLINE void sw_forget_rule(struct sw_walk *walk)
{
	walk->has_rule = 0;
	walk->rule_origin = SW_ORIGIN_LOOKUP;
}

SW_INLINE void sw_append_frame(struct sw_walk *walk, struct sw_frames *frames)
{
	const unsigned count = frames->count;

	frames->pcs[count] = sw_pc_address(walk->cpu, walk->pc);
	frames->marks[count] = walk->mark;
	frames->count = count + 1;
	walk->progress = SW_FRAME_REPORTED;
	walk->hidden_run = 0;
}

SW_INLINE sw_addr sw_frame_pointer(const struct sw_cpu *cpu, const struct sw_registers *registers)
{
	return sw_register_known(registers, cpu->fp) ? registers->values[cpu->fp] : 0;
}

/* Makes the frame in walk->anchor the current one. */
SW_INLINE void sw_enter_anchor(struct sw_walk *walk, sw_addr return_slot, unsigned mark)
{
	walk->pc = walk->anchor.pc;
	walk->sp = walk->anchor.values[walk->cpu->sp];
	walk->fp = sw_frame_pointer(walk->cpu, &walk->anchor);
	walk->return_slot = return_slot;
	walk->mark = walk->anchor_mark = (sw_u8)mark;
	walk->progress = SW_FRAME_NEW;
	walk->lag = 0;
}

/*
 * Starts from walk->anchor, which the caller has filled in, sp included; ops, cpu, cache,
 * signature_mask and may_guess must be set too. If its pc is a return address, pass where that was
 * stored (or anything but 0), else 0. An exact pc takes its mode from the status register, if that
 * is known.
 */
SW_INLINE void sw_walk_start(struct sw_walk *walk, sw_addr return_slot)
{
	walk->stop = walk->guess_cause = SW_STOP_NONE;
	walk->gap_site = 0;
	walk->stack.size = 0;
	walk->presumed = 0;
	walk->descents = 0;
	walk->hidden_run = 0;
	walk->guess_work = 0;
	walk->hard_frame_count = 0;
	walk->sp_is_bound = 0;
	if (return_slot)
		walk->anchor.pc = sw_unsigned_pc(walk, walk->anchor.pc);
	else
		sw_take_mode(walk->cpu, &walk->anchor);
	sw_enter_anchor(walk, return_slot,
			SW_METHOD_REGISTERS | (return_slot ? 0 : SW_MARK_EXACT_PC));
}

#endif
