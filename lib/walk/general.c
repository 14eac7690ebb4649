/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/general.h"
#include "lib/process/coroutine.h"
#include "lib/process/image.h"
#include "lib/process/jit.h"
#include "lib/process/objects.h"
#include "lib/walk/rules.h"
#include "lib/walk/scratch.h"
#include "runtime/unwind/call_site.h"
#include "runtime/unwind/check_frame.h"

/* The start of an mcontext_t, which has the general registers. */
#define CONTEXT_WORDS (SW_CONTEXT_REGISTERS + 8)
#define HIGHEST_USER_ADDRESS ((1ULL << 55) - 1)

static struct process_walk {
	struct sw_scratch slot;
	struct sw_walk walk;
	struct sw_backtrace *backtrace;
	struct sw_backtrace guesser; /* guesses leave no room on the stack for theirs */
	struct sw_image image;	     /* the last one met, with its headers */
	struct sw_image_data data;
	sw_addr data_owner;	   /* the start of the image that `data` is of */
	struct sw_mapping mapping; /* the last one met outside all images */
	struct sw_rule spare_rule;
	uintptr_t context[CONTEXT_WORDS];
	/* The frame that the core has just reported. */
	struct sw_frames frames;
	sw_addr pc;
	sw_u8 mark;
} process_walks[SW_SCRATCH_SLOTS];

static struct process_walk *process_of(struct sw_walk *walk)
{
	return (struct process_walk *)((char *)walk - offsetof(struct process_walk, walk));
}

/* Any memory may be a stack here: read_stack has the kernel copy what is not known to be one. */
static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	struct sw_backtrace *backtrace = process_of(walk)->backtrace;
	/* The core also looks at the word below sp. */
	const sw_addr start = address > SW_WORD_SIZE ? address - SW_WORD_SIZE : address;

	if (!sw_range_has(backtrace->stack, address, 1))
		sw_backtrace_find_stack(backtrace, address);
	*stack = backtrace->stack.size && !backtrace->stack_is_partial
			 ? backtrace->stack
			 : (struct sw_range){ start, -start };
	return true;
}

static bool copy_word(sw_addr address, sw_addr *value)
{
	*value = 0; /* every CPU here is little-endian */
	return sw_copy_safely(value, address, SW_WORD_SIZE);
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	if (!sw_range_has(process_of(walk)->backtrace->stack, address, SW_WORD_SIZE))
		return copy_word(address, value);
	*value = sw_load(address);
	return true;
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	const struct sw_image *image = &process_of(walk)->image;

	if (!sw_range_has(sw_image_segment(image, address, PF_R), address, size))
		return sw_copy_safely(bytes, address, size);
	for (unsigned i = 0; i < size; i++)
		((char *)bytes)[i] = ((const volatile char *)sw_pointer(address))[i];
	return true;
}

static bool is_loaded_code(struct sw_image *image, sw_addr address)
{
	if (!sw_range_has(image->range, address, 1) &&
	    !(sw_image_at(address, image) && sw_image_read_headers(image)))
		*image = (struct sw_image){ 0 };
	return sw_image_segment(image, address, PF_X).size;
}

/* Code outside all images matters only to guesses, which can afford to read the maps. */
static bool is_other_code(struct process_walk *process, sw_addr address)
{
	if (address < SW_PAGE_SIZE || sw_range_has(process->backtrace->stack, address, 1))
		return false;
	if (!sw_range_has(process->mapping.range, address, 1) &&
	    !sw_find_mapping(address, &process->mapping, NULL, 0))
		return false;
	return process->mapping.is_executable;
}

/* Where there is no vDSO, as under qemu-user, the signal trampoline is in a page of its own. */
static SW_NOINLINE bool is_stray_trampoline(struct process_walk *process, sw_addr address)
{
	sw_u8 code[SW_CODE_WINDOW];

	return !sw_auxiliary_value(AT_SYSINFO_EHDR) &&
	       sw_copy_safely(code, address, sizeof(code)) &&
	       sw_native_cpu()->sigreturn_rule(code, sizeof(code), &process->spare_rule);
}

static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	struct process_walk *process = process_of(walk);
	struct sw_keys keys;

	*code = (struct sw_code){ .flags = 0 };
	return is_loaded_code(&process->image, address) || sw_jit_keys(address, &keys) ||
	       (SW_HAS_LINK_REGISTER && is_stray_trampoline(process, address)) ||
	       (walk->given.may_guess && is_other_code(process, address));
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	struct process_walk *process = process_of(walk);

	if (!is_loaded_code(&process->image, site)) {
		if (!sw_jit_rule(site, rule))
			sw_rule_init(rule, SW_RULE_NONE);
		return SW_METHOD_TABLE;
	}
	if (site == sw_coroutine_end) {
		sw_rule_init(rule, SW_RULE_END);
		return SW_METHOD_TABLE;
	}
	if (process->data_owner != process->image.range.start)
		sw_image_find_data(&process->image, &process->data);
	process->data_owner = process->image.range.start;
	sw_cfi_find_rule(&process->data.eh_frame, &process->data.index, site, rule);
	if (rule->kind == SW_RULE_NONE)
		sw_sframe_find_rule(&process->data.sframe, site, rule);
	if (SW_HAS_EHABI && rule->kind == SW_RULE_NONE)
		sw_ehabi_find_rule(&process->data.ehabi, site, rule);
	return SW_METHOD_TABLE;
}

/* The library reads no symbols, so it knows no runtime, and a JIT's records are only a guess. */
static enum sw_maker find_maker(struct sw_walk *walk, sw_addr site)
{
	if (!walk->given.may_guess)
		return SW_MAKER_OTHER;
	return is_loaded_code(&process_of(walk)->image, site) ? SW_MAKER_UNKNOWN : SW_MAKER_JIT;
}

/* Starts from the registers in the anchor. */
SW_INLINE void start(struct process_walk *process, struct sw_backtrace *backtrace, unsigned mark,
		     bool may_guess)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule,
						.find_maker = find_maker };
	struct sw_walk *walk = &process->walk;

	process->backtrace = backtrace;
	process->image = (struct sw_image){ 0 };
	process->data_owner = 0;
	process->mapping.range.size = 0;
	walk->given.ops = &ops;
	walk->given.cpu = sw_native_cpu();
	walk->given.cache = NULL;
	walk->given.signature_mask = ~sw_without_signature(HIGHEST_USER_ADDRESS);
	walk->given.may_guess = may_guess;
	sw_walk_start(walk,
		      mark & SW_MARK_EXACT_PC
			      ? 0
			      : walk->anchor.registers.values[walk->given.cpu->sp] - SW_WORD_SIZE);
}

static SW_NOINLINE bool follows_call(struct sw_walk *walk)
{
	struct sw_call_site site;

	return sw_read_call_site(walk, walk->frame.pc, &site) && sw_is_call(walk->given.cpu, &site);
}

/*
 * The core calls a return address bad if it is in no code that the library knows. But it may be in
 * a JIT's, which is healthy and only lacks unwind data. Reading the maps is slow, so a page that
 * they have once shown to be code is believed for as long as the address follows a call.
 */
static SW_NOINLINE bool returns_to_generated_code(struct process_walk *process)
{
	static uintptr_t known_pages[256];
	struct sw_walk *walk = &process->walk;
	const sw_addr site = sw_pc_address(walk->given.cpu, walk->frame.pc) - 1;
	const uintptr_t page = (uintptr_t)(site / SW_PAGE_SIZE);
	uintptr_t *known = &known_pages[page % SW_COUNT(known_pages)];
	struct sw_keys keys;

	/* If the core has seen code there, it has marked the address as following no call. */
	if ((walk->frame.mark & SW_MARK_EXACT_PC) || is_loaded_code(&process->image, site) ||
	    sw_jit_keys(site, &keys) || !sw_is_mapped(site, site + 1))
		return false;
	if (__atomic_load_n(known, __ATOMIC_RELAXED) == page && follows_call(walk))
		return true;
	if (!sw_find_mapping(site, &process->mapping, NULL, 0))
		return follows_call(walk);
	if (process->mapping.is_executable)
		__atomic_store_n(known, page, __ATOMIC_RELAXED);
	return process->mapping.is_executable;
}

/* False if there is no further frame, or no room for it. */
SW_INLINE bool report_next(struct process_walk *process)
{
	struct sw_backtrace *backtrace = process->backtrace;
	unsigned mark;

	process->frames = (struct sw_frames){ .pcs = &process->pc, .marks = &process->mark };
	sw_walk_frames(&process->walk, &process->frames, 1);
	if (!process->frames.count || sw_backtrace_is_full(backtrace)) {
		/* The frame that there is no room for may have been the last. */
		if (process->frames.count)
			process->walk.stop = SW_STOP_DEPTH;
		else if (process->walk.stop == SW_STOP_BAD_RETURN && backtrace->tells_stop &&
			 returns_to_generated_code(process))
			process->walk.stop = SW_STOP_NO_DATA;
		backtrace->stop = (sw_u8)sw_walk_status(&process->walk);
		return false;
	}
	mark = process->mark;
	/* To the core, the frame that it starts in comes from registers. */
	if ((mark & SW_MARK_METHOD) == SW_METHOD_REGISTERS)
		mark = (mark & ~(unsigned)SW_MARK_METHOD) | (backtrace->mark & SW_MARK_METHOD);
	sw_backtrace_report(backtrace, process->pc, mark);
	return true;
}

/* `arrival` is the mark that the frame had before the core checked it. */
static SW_NOINLINE sw_compact_rule compact_rule_of(struct sw_walk *walk, unsigned arrival)
{
	const struct sw_frame *frame = &walk->frame;
	const bool is_exact = frame->mark & SW_MARK_EXACT_PC;
	const bool is_pushed_without_call = is_exact && !(arrival & SW_MARK_EXACT_PC);
	sw_compact_rule rule;

	if (!frame->has_rule)
		return 0;
	if (frame->rule.kind == SW_RULE_END)
		return sw_special_rule(
			is_pushed_without_call ? SW_SPECIAL_COROUTINE : SW_SPECIAL_END, 0);
	if (frame->rule.kind == SW_RULE_NONE)
		return is_exact ? 0 : sw_special_rule(SW_SPECIAL_NO_DATA, 0);
	/* The test replaces libc's rule by an equal one in a simpler form. */
	if (is_pushed_without_call && (frame->rule.flags & SW_RULE_INTERRUPT) &&
	    sw_is_sigreturn(walk, frame->pc)) {
		rule = sw_make_compact(walk->given.cpu, SW_NATIVE_FP, &frame->rule,
				       SW_METHOD_TABLE);
		return rule ? sw_special_rule(SW_SPECIAL_SIGRETURN, sw_special_offset(rule)) : 0;
	}
	/* With a link register, rules may miss the prologue, so an exact pc needs the emulator. */
	if (is_pushed_without_call || (is_exact && SW_HAS_LINK_REGISTER) ||
	    (frame->rule.flags & SW_RULE_INTERRUPT))
		return 0;
	/* A library built as Thumb code keeps r7, but the core's compact rule is for r11. */
	if (SW_NATIVE_FP != walk->given.cpu->fp)
		return sw_make_compact(walk->given.cpu, SW_NATIVE_FP, &frame->rule,
				       SW_METHOD_TABLE);
	return frame->compact;
}

/* backtrace->keys will not do: an object's keys cover its data too, where code may come and go. */
static SW_NOINLINE void remember(struct process_walk *process, unsigned arrival,
				 sw_compact_rule rule)
{
	const sw_addr pc = process->walk.frame.pc;
	const sw_addr site = sw_frame_site(sw_address(sw_code_pointer(pc)), arrival);
	struct sw_keys keys;

	if ((is_loaded_code(&process->image, site) ? sw_object_keys(site, &keys)
						   : sw_jit_keys(site, &keys)) &&
	    sw_keys_cover(&keys, sw_frame_site(pc, arrival)) && sw_is_aligned_code(pc))
		sw_cache_add(&sw_process_rules, sw_key(&keys, pc, arrival), rule);
}

/* Fills the anchor from an mcontext_t that is known to be readable. */
static void take_context(struct sw_registers *anchor, sw_addr context)
{
	anchor->pc = sw_load(context + SW_CONTEXT_PC);
	anchor->known = 0;
	for (unsigned number = 0; number < SW_CONTEXT_REGISTERS; number++)
		sw_register_set(anchor, number, sw_load(context + sw_context_offset(number)));
#ifdef SW_HAS_STRAY_CONTEXT_REGISTERS
	sw_forget_stray_registers(anchor);
#endif
}

/* Only the first frame's context is the caller's own. Any other is on a stack, and may be junk. */
static SW_NOINLINE void take_registers(struct process_walk *process,
				       const struct sw_backtrace *backtrace)
{
	const size_t size = sizeof(process->context);
	const sw_addr context = backtrace->frame.return_slot - SW_CONTEXT_PC;
	struct sw_registers *anchor = &process->walk.anchor.registers;

	if (backtrace->mark & SW_MARK_EXACT_PC) {
		if (!backtrace->count || sw_range_has(backtrace->stack, context, size)) {
			take_context(anchor, context);
			return;
		}
		if (sw_copy_safely(process->context, context, size)) {
			take_context(anchor, sw_address(process->context));
			return;
		}
	}
	anchor->pc = backtrace->frame.pc;
	anchor->known = 0;
	sw_register_set(anchor, SW_NATIVE_SP, backtrace->frame.sp);
	sw_register_set(anchor, SW_NATIVE_FP, backtrace->frame.fp);
}

SW_INLINE sw_compact_rule walk_to_compact_rule(struct process_walk *process,
					       struct sw_backtrace *backtrace)
{
	struct sw_walk *walk = &process->walk;
	unsigned arrival = backtrace->mark;
	sw_compact_rule rule;

	take_registers(process, backtrace);
	start(process, backtrace, arrival, false);
	for (walk->descents = backtrace->descents;; arrival = 0) {
		if (!report_next(process))
			return 0;
		if ((walk->frame.mark & SW_MARK_METHOD) == SW_METHOD_INTERRUPT)
			arrival = SW_MARK_EXACT_PC;
		rule = compact_rule_of(walk, arrival);
		if (rule && sw_register_known(&walk->anchor.registers, SW_NATIVE_FP))
			break;
	}
	remember(process, arrival, rule);
	backtrace->frame.sp = walk->frame.sp;
	backtrace->frame.fp = walk->anchor.registers.values[SW_NATIVE_FP];
	backtrace->descents = (sw_u8)walk->descents;
	return rule;
}

static struct process_walk *take_storage(struct sw_backtrace *backtrace)
{
	struct process_walk *process = sw_scratch_take(process_walks, sizeof(*process));

	if (!process)
		backtrace->stop = SW_STOP_NO_MEMORY;
	return process;
}

sw_compact_rule sw_walk_to_compact_rule(struct sw_backtrace *backtrace)
{
	struct process_walk *process = take_storage(backtrace);
	sw_compact_rule rule;

	if (!process)
		return 0;
	rule = walk_to_compact_rule(process, backtrace);
	sw_scratch_return(&process->slot, sizeof(*process));
	return rule;
}

SW_INLINE void walk_from_origin(struct process_walk *process, struct sw_backtrace *backtrace,
				struct sw_origin origin, bool may_guess)
{
	if (origin.context)
		take_context(&process->walk.anchor.registers,
			     sw_address(&origin.context->uc_mcontext));
	else
		sw_registers_of_caller(origin.caller, &process->walk.anchor.registers);
	backtrace->count = 0;
	backtrace->mark = SW_METHOD_REGISTERS;
	start(process, backtrace, origin.context ? SW_MARK_EXACT_PC : 0, may_guess);
	while (report_next(process))
		;
}

void sw_walk_with_all_registers(struct sw_backtrace *backtrace, struct sw_origin origin)
{
	struct process_walk *process = take_storage(backtrace);

	if (!process)
		return;
	walk_from_origin(process, backtrace, origin, false);
	sw_scratch_return(&process->slot, sizeof(*process));
}

void sw_walk_with_guesses(struct sw_origin origin, struct stapwind_frame *frames, int max,
			  struct sw_guessed_outcome *outcome)
{
	struct process_walk *process = sw_scratch_take(process_walks, sizeof(*process));

	if (!process)
		return;
	process->guesser = (struct sw_backtrace){
		.is_detailed = true, .tells_stop = true, .output = frames, .max = (size_t)max
	};
	walk_from_origin(process, &process->guesser, origin, true);
	*outcome = (struct sw_guessed_outcome){ (int)process->guesser.count, process->guesser.stop,
						process->walk.stop };
	sw_scratch_return(&process->slot, sizeof(*process));
}
