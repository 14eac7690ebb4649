/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "return_hooks.h"

#include <linux/uprobes.h>

#include "../cpu/registers.h"
#include "../peek.h"
#include "mappings.h"

static bool sw_is_user_trampoline(struct sw_walker *walker, unsigned long pc)
{
	const struct sw_mapping *mapping;

	if (!current->mm->uprobes_state.xol_area || offset_in_page(pc))
		return false;
	mapping = sw_code_mapping(walker, pc);
	return mapping && mapping->is_uprobe_area && !mapping->is_probe_trampoline &&
	       mapping->loaded.start == pc;
}

static sw_bool sw_user_unhook(struct sw_walk *walk, const struct sw_return *to, sw_addr *pc)
{
	const struct return_instance *record;

	if (likely(!sw_is_user_trampoline(sw_walker_of(walk), *pc)))
		return true;
	record = current->utask ? READ_ONCE(current->utask->return_instances) : NULL;
	for (unsigned i = 0; record && i <= MAX_URETPROBE_DEPTH; i++) {
		unsigned long key, real;

		if (!SW_PEEK(&key, record->stack))
			break;
		if (key == sw_uretprobe_key(to) && SW_READ(&real, record->orig_ret_vaddr)) {
			*pc = real;
			return true;
		}
		if (!SW_READ(&record, record->next))
			break;
	}
	return false;
}

static unsigned long sw_undisplaced_pc(unsigned long pc)
{
	const struct uprobe_task *utask = current->utask;

	if (utask && utask->active_uprobe)
		return pc - utask->xol_vaddr < UPROBE_XOL_SLOT_BYTES
			       ? utask->vaddr + pc - utask->xol_vaddr
			       : pc;
	return test_thread_flag(TIF_UPROBE) ? pc - SW_BREAKPOINT_ADVANCE : pc;
}
