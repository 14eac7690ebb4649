/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Starts walks of kernel stacks, and gives them their memory. */
#include <asm/switch_to.h>

#include "registers.h"
#include "../unwind/walk_plain.h"

/* The frames between a probe handler and the code that it probes. */
#define SW_MAX_OWN_FRAMES (MAXNESTING + 64)

static sw_bool sw_kernel_find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	struct task_struct *task = sw_walker_of(walk)->kernel.task;
	struct stack_info info;

	stack->size = THREAD_SIZE;
	if (SW_PEEK(&stack->start, task->stack) && stack->start >= PAGE_OFFSET &&
	    sw_range_has(*stack, address, 1))
		return true;
	if (task != current ||
	    sw_kernel.get_stack_info((unsigned long *)address, task, &info, NULL))
		return false;
	*stack = (struct sw_range){ (unsigned long)info.begin,
				    (unsigned long)info.end - (unsigned long)info.begin };
	return true;
}

static __always_inline sw_bool sw_kernel_read_word(struct sw_walk *walk, sw_addr address,
						   sw_addr *value)
{
	return sw_read_kernel(value, (const void *)address, sizeof(*value));
}

static sw_bool sw_kernel_read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	return sw_kernel_read_word(walk, address, value);
}

static sw_bool sw_kernel_read_bytes(struct sw_walk *walk, sw_addr address, void *bytes,
				    unsigned size)
{
	/* All code, and its data, lies between the kernel's image and the end of the modules. */
	return address >= __START_KERNEL_map && address < MODULES_END - size &&
	       !copy_from_kernel_nofault(bytes, (const void *)address, size);
}

static sw_bool sw_kernel_run_plain(struct sw_walk *walk, struct sw_frames *frames, unsigned limit)
{
	return sw_run_plain(walk, frames, limit, sw_kernel_read_word, sizeof(long));
}

static const struct sw_walk_ops sw_kernel_ops = {
	.find_stack = sw_kernel_find_stack,
	.read_stack = sw_kernel_read_stack,
	.read_bytes = sw_kernel_read_bytes,
	.find_code = sw_kernel_find_code,
	.find_rule = sw_kernel_find_rule,
	.unhook = sw_kernel_unhook,
	.run_plain = sw_kernel_run_plain,
};

static void sw_kernel_prepare(struct sw_walker *walker, struct task_struct *task)
{
	unsigned generation = atomic_read(&sw_kernel_generation);

	walker->walk.ops = &sw_kernel_ops;
	walker->walk.cpu = sw_cpu_x86_64();
	walker->kernel.task = task;
	if (unlikely(walker->kernel.generation != generation)) {
		memset(walker->cache.entries, 0, sizeof(walker->cache.entries));
		memset(walker->kernel.probed_sites, 0, sizeof(walker->kernel.probed_sites));
		walker->kernel.generation = generation;
	}
}

/* A tracepoint with several probes calls them from an iterator, which is not the probed site. */
static bool sw_is_tracepoint_iterator(struct sw_walker *walker, unsigned long pc)
{
	unsigned long *known =
		&walker->kernel.probed_sites[hash_long(pc, ilog2(SW_REMEMBERED_SITES))];
	unsigned long size, offset;
	char *module;

	if (*known == pc)
		return false;
	if (sw_kernel.kallsyms_lookup(pc - 1, &size, &offset, &module, walker->symbol) &&
	    str_has_prefix(walker->symbol, "__traceiter_"))
		return true;
	*known = pc;
	return false;
}

/* Walks from here, and drops the frames up to `site` or, if that is 0, the script's own. */
static noinline void sw_kernel_start_here(struct sw_walker *walker, unsigned long site)
{
	unsigned long pc, sp, fp;

	asm volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2"
		     : "=&a"(pc), "=&c"(sp), "=&d"(fp));
	sw_load_frame(&walker->walk, pc, sp, fp);
	sw_walk_start(&walker->walk, 0);
	for (unsigned dropped = 0; dropped < SW_MAX_OWN_FRAMES; dropped++) {
		walker->frames.count = 0;
		sw_walk_frames(&walker->walk, &walker->frames, 1);
		if (!walker->frames.count)
			break;
		pc = walker->pcs[0];
		if (site ? pc == site
			 : !within_module(pc, THIS_MODULE) &&
				    !sw_is_tracepoint_iterator(walker, pc))
			return;
	}
	sw_walker_refuse(walker, SW_STOP_NO_STACK);
}

/* A kretprobe's entry handler has the same type, but stands on the function's first instruction. */
static bool sw_is_kernel_return(const struct context *c)
{
	return c->probe_type == stp_probe_type_kretprobe && c->ips.krp.pi && c->kregs &&
	       c->kregs->ip != (unsigned long)_stp_probe_addr_r(c->ips.krp.pi);
}

static void sw_kernel_start(struct context *c, struct sw_walker *walker)
{
	const struct pt_regs *regs = c->kregs;

	sw_kernel_prepare(walker, current);
	if (c->user_mode_p) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
	} else if (!regs) {
		sw_kernel_start_here(walker, 0);
	} else if (c->probe_type == stp_probe_type_perf && !(regs->flags & X86_EFLAGS_FIXED)) {
		/* A software event makes up its registers, of which only the pc is right. */
		sw_kernel_start_here(walker, regs->ip);
	} else {
		sw_load_registers(&walker->walk, regs);
		sw_walk_start(&walker->walk, sw_is_kernel_return(c) ? regs->sp - sizeof(long) : 0);
	}
}

/* A number that changes whenever the task runs. False if it is running now, or is no task. */
static bool sw_task_rest_stamp(struct task_struct *task, unsigned long *stamp)
{
	unsigned long involuntary;
	int on_cpu = 0;

	smp_rmb();
#ifdef CONFIG_SMP
	if (!SW_PEEK(&on_cpu, task->on_cpu))
		return false;
#endif
	smp_rmb();
	if (on_cpu || !SW_PEEK(stamp, task->nvcsw) || !SW_PEEK(&involuntary, task->nivcsw))
		return false;
	*stamp += involuntary;
	smp_rmb();
	return true;
}

/* Takes the whole stack at once. Nothing keeps the task asleep, so it checks that it stayed so. */
static void sw_kernel_walk_task(struct sw_walker *walker, struct task_struct *task)
{
	const struct inactive_task_frame *frame;
	struct sw_walk *walk = &walker->walk;
	unsigned long before, after, pc, fp;
	struct sw_range stack;

	sw_kernel_prepare(walker, task);
	if (!SW_PEEK(&frame, task->thread.sp)) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
		return;
	}
	if (!sw_task_rest_stamp(task, &before) || !SW_PEEK(&frame, task->thread.sp)) {
		sw_walker_refuse(walker, SW_STOP_TASK_RUNNING);
		return;
	}
	if (!sw_kernel_find_stack(walk, (unsigned long)frame, &stack) ||
	    !(is_vmalloc_addr(frame) || sw_is_kernel_memory(frame)) ||
	    !SW_READ(&pc, frame->ret_addr) || !SW_READ(&fp, frame->bp)) {
		sw_walker_refuse(walker, SW_STOP_NO_STACK);
		return;
	}
	sw_load_frame(walk, pc, (unsigned long)(frame + 1), fp);
	/* A task that has never run "returns" to the first instruction of ret_from_fork. */
	sw_walk_start(walk, pc == sw_kernel.ret_from_fork ? 0 : (unsigned long)&frame->ret_addr);
	walk->may_guess = SW_GUESSES;
	sw_walk_frames(walk, &walker->frames, MAXBACKTRACE + 1);
	if (!sw_task_rest_stamp(task, &after) || after != before)
		sw_walker_refuse(walker, SW_STOP_TASK_RUNNING);
}
