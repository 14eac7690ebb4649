/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stock_api.h"

#include "../cpu/registers.h"
#include "../kernel/walk.h"
#include "../stacks.h"
#include "../symbolize.h"
#include "../user/mappings.h"
#include "../user/walk.h"
#include "../walker.h"
#include "format.h"

/* If a frame of this probe has this pc, the address that names it; else the address itself. */
static unsigned long sw_site_of(struct context *c, enum sw_side side, unsigned long address)
{
	const struct sw_walker *walker = sw_side_walker(c, side);

	if (sw_side_cache(c, side)->state != uwcache_uninitialized)
		for (unsigned depth = 0; depth < walker->frames.count; depth++)
			if (walker->pcs[depth] == address)
				return sw_frame_site(address, walker->marks[depth]);
	return address;
}

static struct context *sw_running_probe(void)
{
	struct context *c = _stp_runtime_get_context();

	return c && atomic_read(&c->busy) ? c : NULL;
}

/* With a task, the address is a user one. `c` is null outside a probe. */
static unsigned long sw_locate(struct context *c, unsigned long *address, struct task_struct *task)
{
	if (task && _stp_is_compat_task())
		*address = (u32)*address;
	return c ? sw_site_of(c, task ? SW_USER : SW_KERNEL, *address) : *address;
}

/* Only the current task's addresses can be named. */
static const struct sw_mapping *sw_task_mapping(struct task_struct *task, unsigned long site,
						struct sw_mapping *mapping)
{
	return task->mm == current->mm && sw_read_mapping(site, mapping) ? mapping : NULL;
}

static void sw_symbolize(unsigned long address, struct task_struct *task,
			 struct sw_symbol_info *info)
{
	struct context *c = sw_running_probe();
	const unsigned long site = sw_locate(c, &address, task);
	struct sw_mapping mapping;

	if (task)
		sw_symbolize_user(sw_task_mapping(task, site, &mapping), site, address - site,
				  info);
	else
		sw_symbolize_kernel(site, address - site,
				    c ? c->uwcontext_kernel.walker.symbol : NULL, info);
}

static int sw_format_address(char *text, size_t size, unsigned long address, int flags,
			     struct task_struct *task)
{
	struct context *probe = sw_running_probe();
	/* Embedded C may call this outside a probe. Taking the context keeps probes off the cache.
	 */
	struct context *c = probe ?: _stp_runtime_entryfn_get_context();
	unsigned long own_address = address, site;
	struct sw_line_cache *cache;
	struct sw_mapping mapping SW_UNINITIALIZED;
	const struct sw_line *line;
	int length;

	if (!c)
		return _stp_snprintf(text, size, "0x%lx", address);
	site = sw_locate(probe, &own_address, task);
	cache = sw_lines();
	line = task ? sw_user_line(cache, sw_task_mapping(task, site, &mapping), site,
				   own_address - site, flags)
		    : sw_kernel_line(cache, site, own_address - site, flags,
				     c->uwcontext_kernel.walker.symbol);
	length = sw_write_line(text, size, cache, line, address, flags);
	if (!probe)
		_stp_runtime_entryfn_put_context(c);
	return length;
}

static const char *_stp_kallsyms_lookup(unsigned long address, unsigned long *size,
					unsigned long *offset, const char **object,
					struct task_struct *task)
{
	struct sw_symbol_info info;

	sw_symbolize(address, task, &info);
	if (size)
		*size = info.symbol ? info.symbol_size : info.object_size;
	if (offset)
		*offset = info.symbol ? info.symbol_offset : info.object_offset;
	if (object)
		*object = info.object;
	return info.symbol;
}

static unsigned long _stp_stack_kernel_get(struct context *c, unsigned depth)
{
	return sw_frame_pc(c, SW_KERNEL, depth);
}

static unsigned long _stp_stack_user_get(struct context *c, unsigned depth)
{
	return sw_frame_pc(c, SW_USER, depth);
}

static void _stp_stack_kernel_sprint(char *text, int size, struct context *c, int flags)
{
	sw_write_stack(text, size, c, SW_KERNEL, flags);
}

static void _stp_stack_user_sprint(char *text, int size, struct context *c, int flags)
{
	sw_write_stack(text, size, c, SW_USER, flags);
}

static void _stp_stack_kernel_print(struct context *c, int flags)
{
	if (sw_is_kernel_return(c) && (flags & _STP_SYM_FULL) == _STP_SYM_FULL) {
		_stp_print("Returning from: ");
		_stp_print_addr((unsigned long)_stp_probe_addr_r(c->ips.krp.pi), flags, NULL);
		_stp_print("Returning to  : ");
	}
	_stp_stack_kernel_sprint(NULL, 0, c, flags);
}

static void _stp_stack_user_print(struct context *c, int flags)
{
	_stp_stack_user_sprint(NULL, 0, c, flags);
}

static struct pt_regs *_stp_get_uregs(struct context *c)
{
	struct sw_walker *walker = sw_side_walker(c, SW_USER);

	c->uregs = sw_user_registers(c);
	c->full_uregs_p = c->uregs != NULL;
	walker->user.lent = c->uregs != NULL;
	if (c->uregs) {
		walker->user.lent_pc = REG_IP(c->uregs);
		walker->user.lent_sp = REG_SP(c->uregs);
	}
	return c->uregs;
}

/* Registers that are not known become 0. */
static void sw_store_registers(const struct sw_cpu *cpu, const struct sw_registers *registers,
			       struct pt_regs *regs)
{
	for (unsigned number = 0; number < cpu->register_count; number++) {
		unsigned long *slot = sw_register_slot(cpu, regs, number);

		if (slot)
			*slot = sw_register_known(registers, number) ? registers->values[number]
								     : 0;
	}
	instruction_pointer_set(regs, registers->pc);
}

/* Leaves the registers of the frame at `depth` in `regs`, and gives its pc. */
static __always_inline unsigned long sw_caller_registers(struct context *c, enum sw_side side,
							 unsigned depth, struct pt_regs *regs)
{
	const struct pt_regs *own = side == SW_USER ? sw_user_registers(c) : c->kregs;
	struct sw_walk *walk = &sw_side_walker(c, side)->walk;
	const struct sw_registers *registers = NULL;

	sw_side_cache(c, side)->state = uwcache_uninitialized;
	if (own && sw_frame_pc(c, side, depth)) {
		pagefault_disable();
		registers = sw_walk_registers(walk);
		pagefault_enable();
	}
	sw_side_cache(c, side)->state = uwcache_uninitialized;
	*regs = own ? *own : (struct pt_regs){};
	if (!registers)
		return 0;
	sw_store_registers(walk->given.cpu, registers, regs);
	return registers->pc;
}

static unsigned long _stp_stack_unwind_one_kernel(struct context *c, unsigned depth)
{
	return sw_caller_registers(c, SW_KERNEL, depth, &c->uwcontext_kernel.info.regs);
}

static unsigned long _stp_stack_unwind_one_user(struct context *c, unsigned depth)
{
	return sw_caller_registers(c, SW_USER, depth, &c->uwcontext_user.info.regs);
}
