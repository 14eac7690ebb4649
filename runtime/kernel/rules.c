/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule for an address of kernel code: from our table, else from what the kernel has loaded. */
#include "../../formats/orc.h"

#define SW_BPF_PROLOGUE_BYTES 16

static void sw_live_orc_rule(const int *ips, const u8 *entries, unsigned count, unsigned long site,
			     struct sw_rule *rule)
{
	unsigned low = 0, high = count;

	while (low < high) {
		unsigned middle = low + (high - low) / 2;

		if ((unsigned long)&ips[middle] + ips[middle] <= site)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		sw_orc_rule(entries + (size_t)(low - 1) * SW_ORC_ENTRY_SIZE, rule);
}

static bool sw_is_core_text(unsigned long address)
{
	/* The boot CPU's idle task still has return addresses into the freed init code. */
	return sw_range_has(sw_kernel.text, address, 1) ||
	       sw_range_has(sw_kernel.init_text, address, 1);
}

static bool sw_kernel_table_rule(struct sw_object *object, unsigned long address,
				 struct sw_rule *rule)
{
	struct sw_kernel_site site;

	if (sw_find_kernel_site(object, address, &site))
		sw_table_rule(&object->table, site.span, site.offset, rule);
	return rule->kind != SW_RULE_NONE;
}

static enum sw_method sw_core_text_rule(unsigned long site, struct sw_rule *rule)
{
	/* ORC calls this trampoline the end of the stack, which it is not. */
	if (sw_range_has(sw_kernel.graph_trampoline, site, 1) ||
	    sw_kernel_table_rule(sw_kernel_object, site, rule))
		return SW_METHOD_TABLE;
	sw_live_orc_rule(sw_kernel.orc_ips, sw_kernel.orc_entries,
			 sw_kernel.orc_ips_end - sw_kernel.orc_ips, site, rule);
	return SW_METHOD_ORC;
}

static enum sw_method sw_module_rule(const struct module *module, unsigned long site,
				     struct sw_rule *rule)
{
	const struct sw_module_load *load = sw_load_of(module);

	if (load && sw_kernel_table_rule(load->object, site, rule))
		return SW_METHOD_TABLE;
	if (module->arch.orc_unwind && module->arch.orc_unwind_ip)
		sw_live_orc_rule(module->arch.orc_unwind_ip, (const u8 *)module->arch.orc_unwind,
				 module->arch.num_orcs, site, rule);
	return SW_METHOD_ORC;
}

/* An ftrace trampoline is a copy of one of two functions. Gives the original's address, or 0. */
static unsigned long sw_ftrace_original(unsigned long site, struct sw_range *copy)
{
#ifdef CONFIG_DYNAMIC_FTRACE
	const struct ftrace_ops *ops =
		sw_kernel.ftrace_ops_trampoline ? sw_kernel.ftrace_ops_trampoline(site) : NULL;

	if (ops) {
		*copy = (struct sw_range){ ops->trampoline, ops->trampoline_size };
		return site - copy->start + (ops->flags & FTRACE_OPS_FL_SAVE_REGS ? sw_kernel.ftrace_regs_caller : sw_kernel.ftrace_caller);
	}
#endif
	return 0;
}

static bool sw_is_bpf_text(unsigned long address)
{
	return sw_kernel.is_bpf_text_address && sw_kernel.is_bpf_text_address(address);
}

/* Is the instruction at `site` one that follows the `leave` of the function around it? */
static bool sw_bpf_has_left_frame(unsigned long site, struct sw_range function)
{
	u8 code[6];

	if (copy_from_kernel_nofault(code, (const void *)(site - 1), sizeof(code)))
		return false;
	if (code[1] == 0xc3) /* ret */
		return true;
	if (code[1] == 0xe9) /* jmp, which leaves the function only for the return thunk */
		return !sw_range_has(function, site + 5 + (s32)get_unaligned_le32(code + 2), 1);
	return !memcmp(code, "\xc9\x48\x83\xc4\x08", 5); /* leave; add $8,%rsp */
}

/* The JIT gives all its code a frame pointer, except on the first and last instructions. */
static void sw_bpf_rule(const struct sw_walk *walk, unsigned long site, struct sw_rule *rule)
{
	static const char push_and_set[] = "\x55\x48\x89\xe5";
	const struct sw_cpu *cpu = walk->cpu;
	u8 prologue[SW_BPF_PROLOGUE_BYTES];
	unsigned long size, offset, push = 0;

	if (site != walk->pc) {
		cpu->frame_record_rule(cpu, rule);
		return;
	}
	if (!sw_kernel.kallsyms_lookup_size_offset(site, &size, &offset) ||
	    copy_from_kernel_nofault(prologue, (const void *)(site - offset), sizeof(prologue)))
		return;
	while (memcmp(prologue + push, push_and_set, sizeof(push_and_set) - 1) != 0)
		if (++push > sizeof(prologue) - sizeof(push_and_set))
			return;
	cpu->frame_record_rule(cpu, rule);
	if (offset <= push || sw_bpf_has_left_frame(site, (struct sw_range){ site - offset, size }))
		cpu->entry_rule(cpu, rule);
	else if (offset == push + 1)
		rule->cfa.base = cpu->sp;
}

static enum sw_method sw_kernel_find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	const struct module *module;
	unsigned long original;
	struct sw_range copy;

	sw_rule_init(rule, SW_RULE_NONE);
	if (sw_is_core_text(site))
		return sw_core_text_rule(site, rule);
	module = sw_module_at(site);
	if (module)
		return sw_module_rule(module, site, rule);
	original = sw_ftrace_original(site, &copy);
	if (original)
		return sw_core_text_rule(original, rule);
	if (sw_is_bpf_text(site))
		sw_bpf_rule(walk, site, rule);
	return SW_METHOD_FRAME_RECORD;
}

static bool sw_is_module_text(unsigned long address)
{
	const struct module *module = sw_module_at(address);

	return module &&
	       (address - (unsigned long)module->core_layout.base < module->core_layout.text_size ||
		address - (unsigned long)module->init_layout.base < module->init_layout.text_size);
}

static sw_bool sw_kernel_find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	/* The address itself is the cache key, and sw_kernel_generation keeps that true. */
	*code = (struct sw_code){ .keyed = { PAGE_OFFSET, -PAGE_OFFSET },
				  .flags = SW_CODE_TRUSTED };
	if (sw_is_core_text(address)) {
		if (sw_range_has(sw_kernel.rethook_trampoline, address, 1) ||
		    sw_range_has(sw_kernel.graph_trampoline, address, 1))
			code->flags |= SW_CODE_HIDDEN;
		return true;
	}
	if (address < TASK_SIZE_MAX || (address & PAGE_MASK) == VSYSCALL_ADDR) {
		code->flags = SW_CODE_OTHER_SIDE;
		return true;
	}
	if (sw_is_module_text(address))
		return true;
	/* What remains is generated, and may be replaced unannounced: BPF, ftrace, kprobe slots. */
	code->flags |= SW_CODE_TRANSIENT;
	return sw_kernel.kernel_text_address(address);
}
