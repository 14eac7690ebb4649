/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stock_api.h"

#include "probe.h"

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
static struct sw_named_address sw_locate(struct context *c, unsigned long address,
					 struct task_struct *task)
{
	unsigned long site;

	if (task && _stp_is_compat_task())
		address = (u32)address;
	site = c ? sw_site_of(c, task ? SW_USER : SW_KERNEL, address) : address;
	return (struct sw_named_address){ site, address - site, task,
					  c ? c->uwcontext_kernel.walker.symbol : NULL };
}

static int sw_format_address(char *text, size_t size, unsigned long address, int flags,
			     struct task_struct *task)
{
	struct context *probe = sw_running_probe();
	/* Embedded C may call this outside a probe. The context keeps probes off the cache. */
	struct context *c = probe ?: _stp_runtime_entryfn_get_context();
	struct sw_named_address named = sw_locate(probe, address, task);
	int length;

	if (!c)
		return _stp_snprintf(text, size, "0x%lx", address);
	named.name = c->uwcontext_kernel.walker.symbol;
	length = sw_write_address(text, size, &named, address, flags);
	if (!probe)
		_stp_runtime_entryfn_put_context(c);
	return length;
}

static const char *_stp_kallsyms_lookup(unsigned long address, unsigned long *size,
					unsigned long *offset, const char **object,
					struct task_struct *task)
{
	const struct sw_named_address named = sw_locate(sw_running_probe(), address, task);

	return sw_look_up_address(&named, size, offset, object);
}

static unsigned long _stp_stack_kernel_get(struct context *c, unsigned depth)
{
	return sw_frame_pc(sw_begun_walker(c, SW_KERNEL), depth);
}

static unsigned long _stp_stack_user_get(struct context *c, unsigned depth)
{
	return sw_frame_pc(sw_begun_walker(c, SW_USER), depth);
}

static void _stp_stack_kernel_sprint(char *text, int size, struct context *c, int flags)
{
	if (!sw_write_stack(text, size, sw_begun_walker(c, SW_KERNEL), flags))
		_stp_snprintf(text, size, "<no kernel backtrace at %s>\n", c->probe_point);
}

static void _stp_stack_user_sprint(char *text, int size, struct context *c, int flags)
{
	if (!sw_write_stack(text, size, sw_begun_walker(c, SW_USER), flags))
		_stp_snprintf(text, size, "<no user backtrace at %s>\n", c->probe_point);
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

static struct pt_regs *sw_probes_user_registers(const struct context *c)
{
	const struct sw_probe probe = sw_probe_of(c, SW_USER);

	return sw_user_registers(&probe);
}

static struct pt_regs *_stp_get_uregs(struct context *c)
{
	struct sw_walker *walker = sw_side_walker(c, SW_USER);

	c->uregs = sw_probes_user_registers(c);
	c->full_uregs_p = c->uregs != NULL;
	walker->user.lent = c->uregs != NULL;
	if (c->uregs) {
		walker->user.lent_pc = instruction_pointer(c->uregs);
		walker->user.lent_sp = kernel_stack_pointer(c->uregs);
	}
	return c->uregs;
}

/* Leaves the registers of the frame at `depth` in `regs`, and gives its pc. */
static __always_inline unsigned long sw_caller_registers(struct context *c, enum sw_side side,
							 unsigned depth, struct pt_regs *regs)
{
	const struct pt_regs *own = side == SW_USER ? sw_probes_user_registers(c) : c->kregs;
	unsigned long pc;

	*regs = own ? *own : (struct pt_regs){};
	sw_side_cache(c, side)->state = uwcache_uninitialized;
	pc = own ? sw_frame_registers(sw_begun_walker(c, side), depth, regs) : 0;
	sw_side_cache(c, side)->state = uwcache_uninitialized;
	return pc;
}

static unsigned long _stp_stack_unwind_one_kernel(struct context *c, unsigned depth)
{
	return sw_caller_registers(c, SW_KERNEL, depth, &c->uwcontext_kernel.info.regs);
}

static unsigned long _stp_stack_unwind_one_user(struct context *c, unsigned depth)
{
	return sw_caller_registers(c, SW_USER, depth, &c->uwcontext_user.info.regs);
}
