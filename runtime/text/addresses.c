/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Names an address that a script has, which need not be a frame's. */

#include "../api.h"
#include "../symbolize.h"
#include "../user/mappings.h"
#include "format.h"

static const struct sw_mapping *sw_mapping_of(const struct sw_named_address *address,
					      struct sw_mapping *mapping)
{
	return address->task->mm == current->mm && sw_read_mapping(address->site, mapping) ? mapping
											   : NULL;
}

const char *sw_look_up_address(const struct sw_named_address *address, unsigned long *size,
			       unsigned long *offset, const char **object)
{
	struct sw_symbol_info info;
	struct sw_mapping mapping;

	if (address->task)
		sw_symbolize_user(sw_mapping_of(address, &mapping), address->site, address->past,
				  &info);
	else
		sw_symbolize_kernel(address->site, address->past, address->name, &info);
	if (size)
		*size = info.symbol ? info.symbol_size : info.object_size;
	if (offset)
		*offset = info.symbol ? info.symbol_offset : info.object_offset;
	if (object)
		*object = info.object;
	return info.symbol;
}

int sw_write_address(char *text, size_t size, const struct sw_named_address *address,
		     unsigned long shown, int flags)
{
	struct sw_line_cache *cache = sw_lines();
	struct sw_mapping mapping SW_UNINITIALIZED;
	const struct sw_line *line =
		address->task
			? sw_user_line(cache, sw_mapping_of(address, &mapping), address->site,
				       address->past, flags)
			: sw_kernel_line(cache, address->site, address->past, flags, address->name);

	return sw_write_line(text, size, cache, line, shown, flags);
}
