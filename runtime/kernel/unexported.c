/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "unexported.h"

#include <linux/ftrace.h>

#include "../peek.h"

SW_UNEXPORTED(int, kallsyms_lookup_size_offset, unsigned long, unsigned long *, unsigned long *);

static struct sw_range sw_range_between(const char *first, const char *end)
{
	unsigned long start = kallsyms_lookup_name(first);

	return (struct sw_range){ start, kallsyms_lookup_name(end) - start };
}

static struct sw_range sw_function_at(unsigned long address)
{
	unsigned long size = 0, offset = 0;

	if (address)
		SW_CALL(kallsyms_lookup_size_offset)(address, &size, &offset);
	return (struct sw_range){ address - offset, size };
}

static struct sw_range sw_function_range(const char *name)
{
	return sw_function_at(kallsyms_lookup_name(name));
}

static void sw_find_kernel_id(void)
{
	struct sw_range notes = sw_range_between("__start_notes", "__stop_notes");
	struct file *file = notes.size ? NULL : sw_open_path("/sys/kernel/notes");
	Elf64_Phdr segment = { .p_filesz = PAGE_SIZE };

	sw_search_notes(file ? sw_read_file : sw_read_memory, file ? (void *)file : &notes,
			&segment, &sw_kernel.id);
	if (file)
		fput(file);
}

static int sw_unexported_init(void)
{
	if (!SW_BIND(kernel_text_address) || !SW_BIND(kallsyms_lookup) ||
	    !SW_BIND(kallsyms_lookup_size_offset) || !SW_BIND(__module_address))
		return -ENOENT;
	SW_BIND(is_bpf_text_address);
	SW_BIND(ftrace_ops_trampoline);
	sw_kernel.text = sw_range_between("_stext", "_etext");
	sw_kernel.init_text = sw_range_between("_sinittext", "_einittext");
	sw_kernel.entry_text = sw_range_between("__entry_text_start", "__entry_text_end");
	sw_kernel.kretprobe_trampoline = sw_function_range(
		IS_ENABLED(CONFIG_RETHOOK) ? "arch_rethook_trampoline" : "__kretprobe_trampoline");
	sw_kernel.graph_trampoline = sw_function_range("return_to_handler");
	sw_kernel.thread_start =
		kallsyms_lookup_name("ret_from_fork_asm") ?: kallsyms_lookup_name("ret_from_fork");
	/* Every linker script has high_memory, which is uninitialized, after all other data. */
	sw_kernel_image.start = sw_kernel.text.start;
	sw_kernel_image.size =
		max3(kallsyms_lookup_name("_end"), (unsigned long)&high_memory,
		     (unsigned long)(sw_kernel.init_text.start + sw_kernel.init_text.size)) -
		sw_kernel.text.start;
	sw_find_kernel_id();
	return 0;
}
