/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where the parts of a loaded module are, in the same terms on every kernel. */
#ifndef SW_COMPAT_MODULES_H
#define SW_COMPAT_MODULES_H

#include <linux/module.h>

#include "stapwind_features.h"

enum sw_module_part { SW_MODULE_TEXT, SW_MODULE_INIT_TEXT, SW_MODULE_RODATA };

/* Gives the start. */
static unsigned long sw_module_part(const struct module *module, enum sw_module_part part,
				    unsigned long *size)
{
#ifdef SW_HAVE_MODULE_MEMORY
	static const enum mod_mem_type types[] = { MOD_TEXT, MOD_INIT_TEXT, MOD_RODATA };

	*size = module->mem[types[part]].size;
	return (unsigned long)module->mem[types[part]].base;
#else
	const struct module_layout *layout =
		part == SW_MODULE_INIT_TEXT ? &module->init_layout : &module->core_layout;

	*size = part == SW_MODULE_RODATA ? layout->ro_size - layout->text_size : layout->text_size;
	return (unsigned long)layout->base + (part == SW_MODULE_RODATA ? layout->text_size : 0);
#endif
}

#endif
