/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where a module is loaded, and whether it is the build that a table or a probe was made for. */
#ifndef SW_MODULE_IDENTITY_H
#define SW_MODULE_IDENTITY_H

#include <linux/module.h>

#include "../compat/modules.h"
#include "call.h"

SW_UNEXPORTED(struct module *, __module_address, unsigned long address);

/* Needs preemption off, and __module_address bound. */
static struct module *sw_module_at(unsigned long address)
{
	return SW_CALL(__module_address)(address);
}

/* While a module arrives, nothing says where its notes are, except among its read-only data. */
static bool sw_module_has_build_id(const struct module *module, const void *id, unsigned size)
{
	unsigned long rodata_size;
	const u8 *rodata = (const u8 *)sw_module_part(module, SW_MODULE_RODATA, &rodata_size);

	for (unsigned long at = 0; at + sizeof("GNU") + size <= rodata_size; at += sizeof(u32))
		if (!memcmp(rodata + at, "GNU", sizeof("GNU")) &&
		    !memcmp(rodata + at + sizeof("GNU"), id, size))
			return true;
	return false;
}

#endif
