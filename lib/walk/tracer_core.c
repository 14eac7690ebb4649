/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Runs the core's walk on this process, and caches what it finds out. */
#include "lib/process/coroutine.h"
#include "lib/process/image.h"
#include "lib/process/jit.h"
#include "lib/process/objects.h"
#include "lib/process/stacks.h"
#include "lib/walk/scratch.h"
#include "lib/walk/tracer.h"
#include "runtime/unwind/check_frame.h"

/* The start of an mcontext_t, which has the general registers. */
#define CONTEXT_WORDS (SW_CONTEXT_REGISTERS + 8)
#define HIGHEST_USER_ADDRESS ((1ULL << 55) - 1)

static struct process_walk {
	struct sw_scratch slot;
	struct sw_walk walk;
	struct sw_tracer *tracer;
	struct sw_tracer guesser; /* guesses take so much stack that their tracer is here too */
	struct sw_image image;	  /* the last one met, with its headers */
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
	struct sw_tracer *tracer = process_of(walk)->tracer;
	/* The core also looks at the word below sp. */
	const sw_addr start = address > SW_WORD_SIZE ? address - SW_WORD_SIZE : address;

	if (!sw_range_has(tracer->stack, address, 1))
		tracer->stack = sw_find_stack(address, false);
	*stack = tracer->stack.size ? tracer->stack : (struct sw_range){ start, -start };
	return true;
}

static bool copy_word(sw_addr address, sw_addr *value)
{
	*value = 0; /* every CPU here is little-endian */
	return sw_copy_safely(value, address, SW_WORD_SIZE);
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	if (!sw_range_has(process_of(walk)->tracer->stack, address, SW_WORD_SIZE))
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

/* Code that nobody has described is of use only to guesses, which may take their time. */
static bool is_other_code(struct process_walk *process, sw_addr address)
{
	if (address < SW_PAGE_SIZE || sw_range_has(process->tracer->stack, address, 1))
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

/* Starts from the registers in the anchor. */
SW_INLINE void start(struct process_walk *process, struct sw_tracer *tracer, unsigned mark,
		     bool may_guess)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule };
	struct sw_walk *walk = &process->walk;

	process->tracer = tracer;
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

/* False if there is no further frame, or no room for it. */
SW_INLINE bool report_next(struct process_walk *process)
{
	struct sw_tracer *tracer = process->tracer;
	unsigned mark;

	process->frames = (struct sw_frames){ .pcs = &process->pc, .marks = &process->mark };
	sw_walk_frames(&process->walk, &process->frames, 1);
	if (!process->frames.count || sw_tracer_is_full(tracer)) {
		tracer->stop = (sw_u8)sw_walk_status(&process->walk);
		return false;
	}
	mark = process->mark;
	/* To the core, the frame that it starts in comes from registers. */
	if ((mark & SW_MARK_METHOD) == SW_METHOD_REGISTERS)
		mark = (mark & ~(unsigned)SW_MARK_METHOD) | (tracer->mark & SW_MARK_METHOD);
	sw_tracer_report(tracer, process->pc, mark);
	return true;
}

/* `arrival` is the mark that the frame had before the core checked it. */
static SW_NOINLINE sw_entry entry_for_frame(struct sw_walk *walk, unsigned arrival)
{
	const bool is_exact = walk->frame.mark & SW_MARK_EXACT_PC;
	const bool is_pushed_without_call = is_exact && !(arrival & SW_MARK_EXACT_PC);

	if (!walk->frame.has_rule)
		return 0;
	if (walk->frame.rule.kind == SW_RULE_END)
		return SW_ENTRY_SPECIAL |
		       (is_pushed_without_call ? SW_SPECIAL_COROUTINE_END : SW_SPECIAL_END);
	if (walk->frame.rule.kind != SW_RULE_FRAME)
		return walk->frame.rule.kind == SW_RULE_NONE && !is_exact
			       ? SW_ENTRY_SPECIAL | SW_SPECIAL_NO_DATA
			       : 0;
	/* The test replaces the rule by an equal one. */
	if (is_pushed_without_call)
		return (walk->frame.rule.flags & SW_RULE_INTERRUPT) &&
				       sw_is_sigreturn(walk, walk->frame.pc)
			       ? sw_entry_for_sigreturn(&walk->frame.rule)
			       : 0;
	/* There the core follows the code as well, since rules miss prologues and epilogues. */
	return is_exact && SW_HAS_LINK_REGISTER ? 0 : sw_entry_for_frame(&walk->frame.rule);
}

/* The tracer's keys will not do: an object's cover its data, where code may come and go. */
static SW_NOINLINE void remember(struct process_walk *process, unsigned arrival, sw_entry rule)
{
	const sw_addr pc = process->walk.frame.pc;
	const sw_addr site = sw_frame_site(sw_address(sw_code_pointer(pc)), arrival);
	struct sw_keys keys;

	if ((is_loaded_code(&process->image, site) ? sw_object_keys(site, &keys)
						   : sw_jit_keys(site, &keys)) &&
	    sw_keys_cover(&keys, sw_frame_site(pc, arrival)) && sw_is_aligned_code(pc))
		sw_cache_add(sw_key(&keys, pc, arrival), rule);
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
static SW_NOINLINE void take_registers(struct process_walk *process, const struct sw_tracer *tracer)
{
	const size_t size = sizeof(process->context);
	struct sw_registers *anchor = &process->walk.anchor.registers;

	if (tracer->mark & SW_MARK_EXACT_PC) {
		if (!tracer->count || sw_range_has(tracer->stack, tracer->context, size)) {
			take_context(anchor, tracer->context);
			return;
		}
		if (sw_copy_safely(process->context, tracer->context, size)) {
			take_context(anchor, sw_address(process->context));
			return;
		}
	}
	anchor->pc = tracer->pc;
	anchor->known = 0;
	sw_register_set(anchor, SW_NATIVE_SP, tracer->sp);
	sw_register_set(anchor, SW_NATIVE_FP, tracer->fp);
}

SW_INLINE sw_entry consult(struct process_walk *process, struct sw_tracer *tracer)
{
	struct sw_walk *walk = &process->walk;
	unsigned arrival = tracer->mark;
	sw_entry rule;

	take_registers(process, tracer);
	start(process, tracer, arrival, false);
	for (walk->descents = tracer->descents;; arrival = 0) {
		if (!report_next(process))
			return 0;
		if ((walk->frame.mark & SW_MARK_METHOD) == SW_METHOD_INTERRUPT)
			arrival = SW_MARK_EXACT_PC;
		rule = entry_for_frame(walk, arrival);
		if (rule && sw_register_known(&walk->anchor.registers, SW_NATIVE_FP))
			break;
	}
	remember(process, arrival, rule);
	tracer->sp = walk->frame.sp;
	tracer->fp = walk->anchor.registers.values[SW_NATIVE_FP];
	tracer->descents = (sw_u8)walk->descents;
	return rule;
}

static struct process_walk *take_storage(struct sw_tracer *tracer)
{
	struct process_walk *process = sw_scratch_take(process_walks, sizeof(*process));

	if (!process)
		tracer->stop = SW_STOP_UNREADABLE;
	return process;
}

sw_entry sw_tracer_consult_core(struct sw_tracer *tracer)
{
	struct process_walk *process = take_storage(tracer);
	sw_entry rule;

	if (!process)
		return 0;
	rule = consult(process, tracer);
	sw_scratch_return(&process->slot, sizeof(*process));
	return rule;
}

SW_INLINE void walk_from_origin(struct process_walk *process, struct sw_tracer *tracer,
				struct sw_origin origin, bool may_guess)
{
	if (origin.context)
		take_context(&process->walk.anchor.registers,
			     sw_address(&origin.context->uc_mcontext));
	else
		sw_registers_of_caller(origin.caller, &process->walk.anchor.registers);
	tracer->count = 0;
	tracer->mark = SW_METHOD_REGISTERS;
	start(process, tracer, origin.context ? SW_MARK_EXACT_PC : 0, may_guess);
	while (report_next(process))
		;
}

void sw_tracer_with_core(struct sw_tracer *tracer, struct sw_origin origin)
{
	struct process_walk *process = take_storage(tracer);

	if (!process)
		return;
	walk_from_origin(process, tracer, origin, false);
	sw_scratch_return(&process->slot, sizeof(*process));
}

void sw_walk_with_guesses(struct sw_origin origin, struct stapwind_frame *frames, int max,
			  struct sw_outcome *outcome)
{
	struct process_walk *process = sw_scratch_take(process_walks, sizeof(*process));

	if (!process)
		return;
	process->guesser =
		(struct sw_tracer){ .is_detailed = true, .output = frames, .max = (size_t)max };
	walk_from_origin(process, &process->guesser, origin, true);
	*outcome = (struct sw_outcome){ (int)process->guesser.count, process->guesser.stop };
	sw_scratch_return(&process->slot, sizeof(*process));
}
