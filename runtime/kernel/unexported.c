/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The parts of the kernel that a walk needs and that are not exported to modules. */
#include <asm/stacktrace.h>
#include <linux/ftrace.h>

/* A member is null, or its range empty, if the kernel is built without the feature. */
static struct {
	struct sw_range text, init_text, notes;
	const int *orc_ips, *orc_ips_end;
	const u8 *orc_entries;
	struct list_head *modules;
	struct sw_range rethook_trampoline, graph_trampoline;
	unsigned long ret_from_fork, ftrace_caller, ftrace_regs_caller;

	typeof(&get_stack_info) get_stack_info;
	bool (*nmi_uaccess_okay)(void);
	int (*kernel_text_address)(unsigned long address);
	bool (*is_bpf_text_address)(unsigned long address);
	struct ftrace_ops *(*ftrace_ops_trampoline)(unsigned long address);
	int (*kallsyms_lookup_size_offset)(unsigned long address, unsigned long *size,
					   unsigned long *offset);
	const char *(*kallsyms_lookup)(unsigned long address, unsigned long *size,
				       unsigned long *offset, char **module, char *name);
} sw_kernel;

#define SW_FIND(member, name) \
	(sw_kernel.member = (typeof(sw_kernel.member))kallsyms_lookup_name(name))
#define SW_FIND_SAME(member) SW_FIND(member, #member)

static struct sw_range sw_range_between(const char *first, const char *end)
{
	unsigned long start = kallsyms_lookup_name(first);

	return (struct sw_range){ start, kallsyms_lookup_name(end) - start };
}

static struct sw_range sw_function_range(const char *name)
{
	unsigned long start = kallsyms_lookup_name(name), size = 0, offset;

	if (start)
		sw_kernel.kallsyms_lookup_size_offset(start, &size, &offset);
	return (struct sw_range){ start, size };
}

static int sw_unexported_init(void)
{
	if (!SW_FIND(orc_ips, "__start_orc_unwind_ip") ||
	    !SW_FIND(orc_ips_end, "__stop_orc_unwind_ip") ||
	    !SW_FIND(orc_entries, "__start_orc_unwind") || !SW_FIND_SAME(modules) ||
	    !SW_FIND_SAME(get_stack_info) || !SW_FIND_SAME(nmi_uaccess_okay) ||
	    !SW_FIND_SAME(kernel_text_address) || !SW_FIND_SAME(kallsyms_lookup) ||
	    !SW_FIND_SAME(kallsyms_lookup_size_offset)) {
		_stp_error(
			"stapwind: cannot look up kernel symbols; if sysctl kernel.kptr_restrict is 2, lower it");
		return -ENOENT;
	}
	SW_FIND_SAME(ret_from_fork);
	SW_FIND_SAME(is_bpf_text_address);
	SW_FIND_SAME(ftrace_ops_trampoline);
	SW_FIND_SAME(ftrace_caller);
	SW_FIND_SAME(ftrace_regs_caller);
	sw_kernel.text = sw_range_between("_stext", "_etext");
	sw_kernel.init_text = sw_range_between("_sinittext", "_einittext");
	sw_kernel.notes = sw_range_between("__start_notes", "__stop_notes");
	sw_kernel.rethook_trampoline = sw_function_range("arch_rethook_trampoline");
	sw_kernel.graph_trampoline = sw_function_range("return_to_handler");
	return 0;
}
