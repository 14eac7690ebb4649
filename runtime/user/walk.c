/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "walk.h"

#include <asm/syscall.h>

#include "../compat/memory.h"
#include "../compat/uprobe_trampolines.h"
#include "../cpu/kernel.h"
#include "../cpu/registers.h"
#include "../late/queue.h"
#include "../objects.h"
#include "../peek.h"
#include "../script.h"
#include "mappings.h"
#include "page_cache.h"
#include "return_hooks.h"
#include "vma.h"

static sw_bool sw_user_find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	struct sw_vma vma SW_UNINITIALIZED;

	if (!sw_find_vma_in_walk(sw_walker_of(walk), address, &vma) ||
	    (vma.flags & (VM_IO | VM_PFNMAP)))
		return false;
	*stack = (struct sw_range){ vma.start, vma.end - vma.start };
	return true;
}

static __always_inline sw_bool sw_user_read_long(void *unused, sw_addr base, sw_addr offset,
						 sw_addr *value)
{
	unsafe_get_user(*value, (const unsigned long __user *)SW_POINTER(base + offset), fault);
	return true;
fault:
	return false;
}

static __always_inline sw_bool sw_user_read_32(void *unused, sw_addr base, sw_addr offset,
					       sw_addr *value)
{
	unsafe_get_user(*value, (const u32 __user *)SW_POINTER(base + offset), fault);
	return true;
fault:
	return false;
}

static sw_bool sw_user_read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	bool wide = walk->given.cpu->word_size == sizeof(long), done;

	if (!user_access_begin(SW_POINTER(address), walk->given.cpu->word_size))
		return false;
	done = wide ? sw_user_read_long(walk, address, 0, value)
		    : sw_user_read_32(walk, address, 0, value);
	user_access_end();
	return done;
}

static bool sw_read_mapped_file(const struct sw_mapping *mapping, sw_addr address, void *bytes,
				unsigned size)
{
	struct address_space *space;

	return mapping && mapping->mapped && sw_range_has(mapping->loaded, address, size) &&
	       SW_PEEK(&space, mapping->mapped->f_mapping) &&
	       sw_read_page_cache(space, sw_offset_in_file(mapping, address), bytes, size);
}

static sw_bool sw_user_read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	const struct sw_mapping *mapping = sw_code_mapping(sw_walker_of(walk), address);
	struct sw_range readable;

	/* The file has the instructions that uprobes' breakpoints hide. */
	if (sw_has_uprobes() && sw_read_mapped_file(mapping, address, bytes, size))
		return true;
	/* A junk pointer must not lead us into a device's registers. */
	if (!(mapping && mapping->object) && !sw_user_find_stack(walk, address, &readable))
		return false;
	/* Code that this process has not run, as after a fork, is not in its page tables yet. */
	return (access_ok(SW_POINTER(address), size) &&
		!raw_copy_from_user(bytes, SW_POINTER(address), size)) ||
	       sw_read_mapped_file(mapping, address, bytes, size);
}

static __always_inline sw_bool sw_user_find_code(struct sw_walk *walk, sw_addr address,
						 struct sw_code *code)
{
	const struct sw_mapping *mapping = sw_code_mapping(sw_walker_of(walk), address);

	if (!mapping)
		return false;
	*code = mapping->code;
	return true;
}

static enum sw_method sw_user_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	struct sw_walker *walker = sw_walker_of(walk);
	const struct sw_mapping *mapping = sw_code_mapping(walker, site);

	sw_rule_init(rule, SW_RULE_NONE);
	if (mapping && mapping->is_uprobe_area) {
		sw_trampoline_rule(walk, mapping, site, rule);
		return SW_METHOD_CALL;
	}
	if (sw_mapping_has_rules(walk, mapping)) {
		sw_table_rule(&mapping->object->table, mapping->span,
			      sw_offset_in_file(mapping, site) - mapping->span->file_offset, rule);
		sw_allow_for_probe_call(mapping, site, rule);
	}
	if (rule->kind != SW_RULE_NONE || !mapping || !(mapping->file || mapping->is_unlisted))
		return SW_METHOD_TABLE;
	/* The loader's entry code has no CFI, but nothing lies above the process's first sp. */
	if (walk->frame.sp == current->mm->start_stack) {
		sw_rule_init(rule, SW_RULE_END);
		return SW_METHOD_CALL;
	}
	/* The C in some vDSOs has no CFI, but the kernel builds it with frame pointers. */
	if (mapping->file && mapping->file->is_vdso && mapping->object &&
	    walk->given.cpu->elf_machine != EM_ARM && site != walk->frame.pc) {
		walk->given.cpu->frame_record_rule(walk->given.cpu, rule);
		return SW_METHOD_FRAME_RECORD;
	}
	if (!walk->gap_site && !mapping->object && site == sw_walk_site(walk))
		walker->gap_reason =
			mapping->file ? sw_why_no_table(mapping->file) : SW_STOP_FILE_LIMIT;
	return SW_METHOD_TABLE;
}

static enum sw_maker sw_user_find_maker(struct sw_walk *walk, sw_addr site)
{
	const struct sw_mapping *mapping = sw_code_mapping(sw_walker_of(walk), site);
	enum sw_maker maker;
	sw_addr flag;
	u8 is_on;

	if (mapping && !mapping->file && !mapping->is_unlisted && !mapping->is_uprobe_area)
		return SW_MAKER_JIT;
	if (!sw_mapping_has_rules(walk, mapping))
		return SW_MAKER_OTHER;
	maker = sw_table_maker(&mapping->object->table, mapping->span,
			       mapping->span->file_offset - sw_offset_in_file(mapping, 0), &flag);
	return !flag || (sw_user_read_bytes(walk, flag, &is_on, 1) && is_on) ? maker
									     : SW_MAKER_UNKNOWN;
}

/* For a mixed stack, which only a 64-bit process has. */
static noinline void sw_user_hot_loop_with_sps(struct sw_walk *walk, struct sw_frames *frames,
					       unsigned limit)
{
	struct sw_hot_loop loop = sw_hot_loop(walk, sw_compact_layout(sizeof(long), SW_LINKED_CPUS),
					      sw_user_read_long);

	loop.writes_sps = true;
	if (!user_access_begin(SW_POINTER(walk->stack.start), walk->stack.size))
		return;
	sw_run_hot_loop(walk, frames, limit, &loop);
	user_access_end();
}

/* It is not inlined, so that the loop gets all the registers. */
static noinline void sw_user_hot_loop(struct sw_walk *walk, struct sw_frames *frames,
				      unsigned limit)
{
	if (SW_READS_INTERPRETERS && IS_ENABLED(CONFIG_64BIT) && unlikely(frames->sps) &&
	    walk->given.cpu->word_size == sizeof(long))
		return sw_user_hot_loop_with_sps(walk, frames, limit);
	if (!user_access_begin(SW_POINTER(walk->stack.start), walk->stack.size))
		return;
	if (likely(walk->given.cpu->word_size == sizeof(long))) {
		const struct sw_hot_loop loop = sw_hot_loop(
			walk, sw_compact_layout(sizeof(long), SW_LINKED_CPUS), sw_user_read_long);

		sw_run_hot_loop(walk, frames, limit, &loop);
	} else if (IS_ENABLED(CONFIG_64BIT)) {
		const struct sw_hot_loop loop = sw_hot_loop(
			walk, sw_compact_layout(sizeof(u32), SW_LINKED_CPUS), sw_user_read_32);

		sw_run_hot_loop(walk, frames, limit, &loop);
	}
	user_access_end();
}

static void sw_user_run_cached(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	sw_run_cached(walk, frames, limit, sw_user_find_code, sw_user_find_stack, sw_user_hot_loop);
}

static const struct sw_walk_ops sw_user_ops = {
	.find_stack = sw_user_find_stack,
	.read_stack = sw_user_read_stack,
	.read_bytes = sw_user_read_bytes,
	.find_code = sw_user_find_code,
	.find_rule = sw_user_find_rule,
	.unhook = sw_user_unhook,
	.find_maker = sw_user_find_maker,
	.run_cached = sw_user_run_cached,
};

struct pt_regs *sw_user_registers(const struct sw_probe *probe)
{
	if (probe->user_registers)
		return probe->user_registers;
	/* During exec, the registers are the old program's and the memory is the new one's. */
	if (!sw_has_user_side() || (current->in_execve && !current->mm->start_code) ||
	    (in_nmi() && probe->kernel_registers &&
	     sw_user_registers_in_transit(probe->kernel_registers)))
		return NULL;
	return task_pt_regs(current);
}

/* Sets the first frame's pc. If that is a return address, gives the slot that held it; else 0. */
static unsigned long sw_user_first_frame(const struct sw_probe *probe, struct sw_walker *walker,
					 struct pt_regs *regs)
{
	struct sw_walk *walk = &walker->walk;
	unsigned long popped_slot =
		walk->anchor.registers.values[walk->given.cpu->sp] - walk->given.cpu->word_size;

	if (probe->kind == SW_PROBE_RETURN)
		return popped_slot;
	if (probe->kind == SW_PROBE_UPROBE)
		return 0;
	walk->anchor.registers.pc = sw_undisplaced_pc(walk->anchor.registers.pc);
	/* The function has returned to the trampoline, and hit its breakpoint. */
	if (sw_is_user_trampoline(walker, walk->anchor.registers.pc - SW_BREAKPOINT_ADVANCE))
		walk->anchor.registers.pc -= SW_BREAKPOINT_ADVANCE;
	/* This system call is its function's last instruction, so the pc is past the end. */
	if (!probe->is_in_user_mode && walk->given.cpu == sw_native_cpu() &&
	    syscall_get_nr(current, regs) == __NR_rt_sigreturn)
		walk->anchor.registers.pc -= SW_SIGRETURN_BACKSTEP;
	return 0;
}

/* An evicted object's place, and so its keys, may go to another. */
static noinline void sw_user_renew(struct sw_walker *walker)
{
	walker->user.generation = READ_ONCE(sw_objects_generation);
	memset(walker->walk.given.cache, 0, sizeof(struct sw_rule_cache));
}

static void sw_user_start(const struct sw_probe *probe, struct sw_walker *walker)
{
	struct pt_regs *regs = sw_user_registers(probe);
	struct sw_walk *walk = &walker->walk;
	bool lent = walker->user.lent;

	walker->user.lent = false;
	walker->user.lookups = 0;
	walker->user.patience = SW_LONG_PATIENCE;
	if (unlikely(walker->user.generation != READ_ONCE(sw_objects_generation)))
		sw_user_renew(walker);
	if (!regs || !sw_has_user_side()) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
		return;
	}
	/* During a context switch, the page tables may be another task's. */
	if (!sw_user_memory_is_current()) {
		sw_walker_refuse(walker, SW_STOP_UNREADABLE);
		return;
	}
	walk->given.ops = &sw_user_ops;
	walk->given.cpu = sw_user_cpu(regs);
	walk->given.signature_mask = SW_SIGNATURE_MASK;
	sw_load_registers(walk, regs);
	if (lent && (instruction_pointer(regs) != walker->user.lent_pc ||
		     kernel_stack_pointer(regs) != walker->user.lent_sp)) {
		/* The script chose a frame, to which the other registers do not belong. */
		walk->anchor.registers.known &=
			1U << walk->given.cpu->sp | 1U << walk->given.cpu->fp;
		sw_walk_start(walk, 0);
	} else if ((current->utask || sw_has_uprobes()) && probe->kind == SW_PROBE_OTHER &&
		   !sw_rewind_return_trampoline(walk,
						sw_code_mapping(walker, instruction_pointer(regs)),
						regs, probe->kernel_registers)) {
		sw_walker_refuse(walker, SW_STOP_LOST_HOOK);
	} else {
		sw_walk_start(walk, sw_user_first_frame(probe, walker, regs));
	}
}
