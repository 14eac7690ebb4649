/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "mapping_hook.h"

#include <linux/kprobes.h>

#include "../peek.h"
#include "../script.h"
#include "../user/processes.h"
#include "../user/vma.h"
#include "channel.h"
#include "hold.h"
#include "queue.h"

static int sw_code_is_mapped(struct kprobe *probe, struct pt_regs *regs)
{
#ifdef CONFIG_ARM
	const struct vm_area_struct *source = SW_POINTER(regs->ARM_r0);
#else
	const struct vm_area_struct *source = SW_POINTER(regs_get_kernel_argument(regs, 0));
#endif
	struct sw_vma vma;

	if (!sw_helper_is_expected() || !current->mm || !sw_is_kernel_memory(source) ||
	    !sw_copy_vma(current->mm, source, &vma) || !(vma.flags & VM_EXEC) ||
	    !(vma.file || vma.private_data))
		return 0;
	rcu_read_lock();
	if (sw_holds_command() && sw_descends_from_target()) {
		if (sw_ask_for_mapping(current, current->mm, &vma, SW_NEEDED) != SW_ASKED_NOTHING)
			sw_hold_current(&vma);
	} else if (sw_owner_may_see(current) && current->tgid != READ_ONCE(sw_helper_pid)) {
		sw_ask_for_mapping(current, current->mm, &vma, SW_JUST_MAPPED);
	}
	rcu_read_unlock();
	return 0;
}

static struct kprobe sw_mapping_hook = { .symbol_name = "perf_event_mmap",
					 .pre_handler = sw_code_is_mapped };
static bool sw_mapping_hook_is_set;

static bool sw_mapping_hook_init(void)
{
	int error = register_kprobe(&sw_mapping_hook);

	if (error)
		sw_stap_warn(
			"stapwind: cannot watch for new code (error %d), so a program's first stacks may be guessed; name it with -d",
			error);
	sw_mapping_hook_is_set = !error;
	return !error;
}

static void sw_mapping_hook_deinit(void)
{
	if (sw_mapping_hook_is_set)
		unregister_kprobe(&sw_mapping_hook);
	sw_mapping_hook_is_set = false;
}
