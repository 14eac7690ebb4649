/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for arm32 kernel code: from our table, else from the kernel's own EHABI index. */
#include <asm/proc-fns.h>
#include <asm/unwind.h>

#include "../../kernel/call.h"
#include "../../kernel/code.h"
#include "../../kernel/module_identity.h"
#include "../../kernel/modules.h"
#include "../../kernel/stacks.h"
#include "../../kernel/unexported.h"
#include "../../peek.h"
#include "../../walker.h"
#include "../kernel.h"
#include "../registers.h"

#include "../../../formats/ehabi.h"
#include "common.c"

#define SW_MAX_MODULE_INDEXES 256
/* A system call's fifth and sixth argument are pushed below its pt_regs. */
#define SW_PUSHED_ARGUMENTS 8

static struct sw_range sw_kernel_index, sw_boot_code, sw_secondary_boot_code;

static bool sw_user_memory_is_current(void)
{
	return cpu_get_pgd() == current->mm->pgd;
}

static __always_inline void sw_load_own_frame(struct sw_walk *walk)
{
	unsigned long pc, sp, fp, lr;

	asm volatile("1: adr %0, 1b; mov %1, sp; mov %2, r11; mov %3, lr"
		     : "=&l"(pc), "=&l"(sp), "=&l"(fp), "=&l"(lr));
	sw_load_frame(walk, pc, sp, fp);
	sw_register_set(&walk->anchor.registers, SW_ARM_LR, lr);
}

static bool sw_load_task_frame(struct sw_walk *walk, const struct task_struct *task)
{
	struct cpu_context_save saved;

	if (!SW_PEEK(&saved, task->thread_info.cpu_context) || !sw_is_on_task_stack(task, saved.sp))
		return false;
	sw_load_frame(walk, saved.pc, saved.sp, saved.fp);
	sw_register_set(&walk->anchor.registers, SW_R7, saved.r7);
	return true;
}

/* The trampoline fills in only r0 to r11 and the pc, and puts them just below the caller's sp. */
static void sw_load_return_registers(struct sw_walk *walk, const struct pt_regs *regs)
{
	sw_load_registers(walk, regs);
	walk->anchor.registers.known = (2U << SW_ARM_R11) - 1;
	sw_register_set(&walk->anchor.registers, SW_ARM_SP, (unsigned long)&regs->ARM_cpsr);
}

static void sw_index_rule(struct sw_range index, struct sw_range tables, unsigned long site,
			  struct sw_rule *rule)
{
	const struct sw_ehabi ehabi = { .index = SW_POINTER(index.start),
					.index_size = index.size,
					.index_address = index.start,
					.tables = SW_POINTER(tables.start),
					.tables_size = tables.size,
					.tables_address = tables.start };

	sw_ehabi_find_rule(&ehabi, site, rule);
}

/* A module has an index for each section of code. They are freed without regard to readers. */
static void sw_module_index_rule(const struct module *module, unsigned long site,
				 struct sw_rule *rule)
{
	const struct list_head *head = &module->arch.unwind_list, *link = READ_ONCE(head->next);
	struct unwind_table table;

	for (unsigned i = 0; i < SW_MAX_MODULE_INDEXES && link != head; i++) {
		struct sw_range index, data = sw_module_range(module, SW_MODULE_RODATA);

		if (!SW_PEEK(&table, *list_entry(link, struct unwind_table, mod_list)))
			return;
		link = table.mod_list.next;
		index = (struct sw_range){ (unsigned long)table.start,
					   (unsigned long)table.stop - (unsigned long)table.start };
		if (site < table.begin_addr || site >= table.end_addr ||
		    !within_module(index.start, module) ||
		    !within_module(index.start + index.size - 1, module))
			continue;
		sw_index_rule(index, data, site, rule);
		return;
	}
}

static void sw_live_rule(unsigned long site, struct sw_rule *rule)
{
	const struct module *module = sw_module_at(site);

	if (module)
		sw_module_index_rule(module, site, rule);
	else if (sw_is_core_text(site))
		sw_index_rule(sw_kernel_index, sw_kernel_image, site, rule);
}

static bool sw_is_outermost(struct sw_walk *walk, unsigned long site)
{
	if (sw_range_has(sw_boot_code, site, 1) || sw_range_has(sw_secondary_boot_code, site, 1))
		return true;
	return sw_range_has(sw_kernel.entry_text, walk->frame.pc, 1) &&
	       site + 1 - walk->frame.pc <= 1 &&
	       sw_outermost_registers(walk) - walk->frame.sp <= SW_PUSHED_ARGUMENTS;
}

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_is_outermost(walk, site)) {
		/* No call precedes the code that a system call returns to. */
		if (sw_function_at(walk->frame.pc).start == walk->frame.pc)
			walk->frame.mark |= SW_MARK_EXACT_PC;
		sw_rule_init(rule, SW_RULE_END);
		return SW_METHOD_FRAME_RECORD;
	}
	if (!sw_is_return_trampoline(site) && !sw_kernel_table_rule(site, rule))
		sw_live_rule(site, rule);
	/* A leaf's only call is to ftrace, for which it pushes lr unknown to its unwind data. */
	if (sw_is_current_return_site(walk, site) && rule->kind == SW_RULE_FRAME &&
	    rule->return_address.kind == SW_LOCATION_REGISTER_PLUS &&
	    !sw_rule_save(rule, SW_ARM_SP)) {
		rule->return_address = (struct sw_location){ .kind = SW_LOCATION_AT_REGISTER,
							     .base = SW_ARM_SP,
							     .offset = -(s32)sizeof(long) };
		rule->saves[rule->save_count++] =
			(struct sw_location){ .kind = SW_LOCATION_CFA_PLUS, .target = SW_ARM_SP };
	}
	return SW_METHOD_TABLE;
}

static int sw_cpu_init(void)
{
	SW_BIND(get_kprobe);
	sw_boot_code = sw_function_range("start_kernel");
	sw_secondary_boot_code = sw_function_range("secondary_start_kernel");
	sw_kernel_index = sw_range_between("__start_unwind_idx", "__stop_unwind_idx");
	if (!sw_kernel_index.size)
		sw_kernel_index = sw_find_code_index(sizeof(struct unwind_idx), 31);
	return sw_kernel_index.size ? 0 : -ENOENT;
}
