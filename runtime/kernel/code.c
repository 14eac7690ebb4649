/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "code.h"

#include "../cpu/registers.h"
#include "../objects.h"
#include "../peek.h"
#include "module_identity.h"
#include "modules.h"
#include "unexported.h"

static inline bool sw_is_core_text(unsigned long address)
{
	/* The boot CPU's idle task still has return addresses into the freed init code. */
	return sw_range_has(sw_kernel.text, address, 1) ||
	       sw_range_has(sw_kernel.init_text, address, 1);
}

static noinline bool sw_find_module_text(unsigned long address, struct sw_range *text)
{
	const struct module *module = sw_module_at(address);

	/* Nothing announces the end of code whose module is no longer, or not yet, live. */
	if (module && READ_ONCE(module->state) == MODULE_STATE_LIVE)
		*text = sw_module_range(module, SW_MODULE_TEXT);
	return module && (sw_range_has(sw_module_range(module, SW_MODULE_TEXT), address, 1) ||
			  sw_range_has(sw_module_range(module, SW_MODULE_INIT_TEXT), address, 1));
}

static bool sw_is_return_trampoline(unsigned long address)
{
	return sw_range_has(sw_kernel.kretprobe_trampoline, address, 1) ||
	       sw_range_has(sw_kernel.graph_trampoline, address, 1);
}

static const struct ftrace_ops *sw_ftrace_trampoline(unsigned long address, struct sw_range *code)
{
#ifdef CONFIG_DYNAMIC_FTRACE
	const struct ftrace_ops *ops = SW_CALL(ftrace_ops_trampoline)(address);

	if (ops)
		*code = (struct sw_range){ ops->trampoline, ops->trampoline_size };
	return ops;
#else
	return NULL;
#endif
}

static bool sw_kernel_table_rule(unsigned long address, struct sw_rule *rule)
{
	struct sw_object *object = sw_kernel_object;
	struct sw_kernel_site site;

	if (!sw_is_core_text(address)) {
		const struct sw_module_load *load = sw_load_of(sw_module_at(address));

		object = load ? load->object : NULL;
	}
	if (!sw_find_kernel_site(object, address, &site))
		return false;
	sw_table_rule(&object->table, site.span, site.offset, rule);
	return rule->kind != SW_RULE_NONE;
}

static inline bool sw_is_current_return_site(const struct sw_walk *walk, sw_addr site)
{
	return !(walk->frame.mark & SW_MARK_EXACT_PC) && site == sw_walk_site(walk);
}

static __always_inline sw_bool sw_kernel_keys(struct sw_walk *walk, sw_addr address,
					      struct sw_code *code)
{
	*code = (struct sw_code){ .keys = SW_KERNEL_KEYS, .flags = SW_CODE_TRUSTED };
	return true;
}

static sw_bool sw_kernel_find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	struct sw_range *module_text = &sw_walker_of(walk)->kernel.module_text;

	sw_kernel_keys(walk, address, code);
	if (sw_is_core_text(address)) {
		if (sw_is_return_trampoline(address))
			code->flags |= SW_CODE_HIDDEN;
		return true;
	}
	if (sw_range_has(*module_text, address, 1))
		return true;
	if (address < TASK_SIZE_MAX || sw_is_user_gate(address)) {
		code->flags = SW_CODE_OTHER_SIDE;
		return true;
	}
	if (sw_find_module_text(address, module_text))
		return true;
	/* What remains is generated, and may be replaced unannounced: BPF, ftrace, kprobe slots. */
	code->flags |= SW_CODE_TRANSIENT;
	return SW_CALL(kernel_text_address)(address);
}

static bool sw_copy_kernel_code(unsigned long address, void *bytes, unsigned size)
{
	/* A junk pointer must not lead us into a device's registers. */
	return (sw_range_has(sw_kernel_image, address, size) || sw_module_at(address) ||
		SW_CALL(kernel_text_address)(address)) &&
	       !copy_from_kernel_nofault(bytes, (const void *)address, size);
}
