/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "unexported.h"

#include <linux/ftrace.h>

#include "../compat/symbols.h"
#include "../peek.h"

SW_UNEXPORTED(int, kallsyms_lookup_size_offset, unsigned long address, unsigned long *size,
	      unsigned long *offset);

static struct sw_range sw_range_between(const char *first, const char *end)
{
	const unsigned long start = kallsyms_lookup_name(first), stop = kallsyms_lookup_name(end);

	return (struct sw_range){ start, start && stop > start ? stop - start : 0 };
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

#define SW_SHORTEST_CODE_INDEX 4096

/* What an entry points at; 0 if that is outside the kernel's image. */
static unsigned long sw_indexed_address(unsigned long entry, unsigned bits)
{
	unsigned long address;
	u32 word;

	if (!SW_READ(&word, *(const u32 *)entry) || (u64)word >> bits)
		return 0;
	address = entry + sign_extend32(word, (int)bits - 1);
	return sw_range_has(sw_kernel_image, address, 1) ? address : 0;
}

/* The run of rising entries around one that points at the kernel's code. */
static struct sw_range sw_index_around(unsigned long entry, unsigned entry_size, unsigned bits)
{
	unsigned long start = entry, end = entry, address;

	while ((address = sw_indexed_address(start - entry_size, bits)) &&
	       address <= sw_indexed_address(start, bits))
		start -= entry_size;
	while (sw_indexed_address(end + entry_size, bits) >= sw_indexed_address(end, bits))
		end += entry_size;
	return (struct sw_range){ start, end + entry_size - start };
}

static struct sw_range sw_find_code_index(unsigned entry_size, unsigned bits)
{
	unsigned long page = PAGE_ALIGN(sw_kernel.text.start + sw_kernel.text.size);
	struct sw_range longest = {};

	/* A long index must cross the start of a page. */
	for (; page < sw_kernel.init_text.start; page += PAGE_SIZE) {
		for (unsigned long entry = page; entry < page + entry_size; entry += sizeof(u32)) {
			struct sw_range run;

			if (entry < longest.start + longest.size ||
			    !sw_range_has(sw_kernel.text, sw_indexed_address(entry, bits), 1))
				continue;
			run = sw_index_around(entry, entry_size, bits);
			if (run.size > longest.size)
				longest = run;
		}
		cond_resched();
	}
	return longest.size >= (u64)SW_SHORTEST_CODE_INDEX * entry_size ? longest
									: (struct sw_range){};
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
	sw_kernel.kretprobe_trampoline = sw_function_at(sw_find_kretprobe_trampoline());
	sw_kernel.graph_trampoline = sw_function_range("return_to_handler");
	sw_kernel.thread_start = sw_find_thread_start();
	/* Every linker script has high_memory, which is uninitialized, after all other data. */
	sw_kernel_image.start = sw_kernel.text.start;
	sw_kernel_image.size =
		max3(kallsyms_lookup_name("_end"), (unsigned long)&high_memory,
		     (unsigned long)(sw_kernel.init_text.start + sw_kernel.init_text.size)) -
		sw_kernel.text.start;
	sw_find_kernel_id();
	return 0;
}
