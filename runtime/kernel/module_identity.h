/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Tells whether loaded kernel code is the build that a table or a probe was made for. */
#ifndef SW_MODULE_IDENTITY_H
#define SW_MODULE_IDENTITY_H

#include <linux/module.h>

/* Needs preemption off. Its first call, which looks the function up, must not be in a probe. */
static struct module *sw_module_at(unsigned long address)
{
	static struct module *(*find)(unsigned long address);

	if (unlikely(!find))
		find = (void *)kallsyms_lookup_name("__module_address");
	return find ? find(address) : NULL;
}

static bool sw_holds_build_id(const u8 *start, const u8 *end, const void *id, unsigned size)
{
	for (const u8 *note = start; note + sizeof("GNU") + size <= end; note += sizeof(u32))
		if (!memcmp(note, "GNU", sizeof("GNU")) && !memcmp(note + sizeof("GNU"), id, size))
			return true;
	return false;
}

/* While a module arrives, nothing says where its notes are, except among its read-only data. */
static bool sw_module_has_build_id(const struct module *module, const void *id, unsigned size)
{
	const struct module_layout *layout = &module->core_layout;

	return sw_holds_build_id(layout->base + layout->text_size, layout->base + layout->ro_size,
				 id, size);
}

#endif
