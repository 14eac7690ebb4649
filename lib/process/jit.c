/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/jit.h"
#include "formats/cfi.h"
#include "formats/sframe.h"
#include "lib/process/image.h"
#include "lib/process/memory.h"
#include "lib/process/registry.h"
#include "lib/stapwind.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DATA_SIZE (SIZE_MAX / 2 & UINT32_MAX)

struct code {
	struct sw_keys keys;
	enum stapwind_format format;
	union {
		struct sw_cfi_section eh_frame;
		struct sw_sframe sframe;
	};
	sw_u8 data[];
};

struct sw_registry sw_registered_code;

bool sw_jit_keys(sw_addr address, struct sw_keys *keys)
{
	const struct sw_registered *entry = sw_registry_hold(&sw_registered_code, address);

	if (!entry)
		return false;
	*keys = ((const struct code *)entry->payload)->keys;
	sw_registry_release();
	return true;
}

bool sw_jit_rule(sw_addr site, struct sw_rule *rule)
{
	const struct sw_registered *entry = sw_registry_hold(&sw_registered_code, site);
	const struct code *code;

	if (!entry)
		return false;
	code = entry->payload;
	if (code->format == STAPWIND_FORMAT_SFRAME)
		sw_sframe_find_rule(&code->sframe, site, rule);
	else
		sw_cfi_find_rule(&code->eh_frame, NULL, site, rule);
	sw_registry_release();
	return true;
}

static bool overlaps(struct sw_range range, sw_addr start, sw_addr size)
{
	return size && (start - range.start < range.size || range.start - start < size);
}

static int open_eh_frame(struct code *code, struct sw_range range, struct sw_range data)
{
	bool describes_it = false;
	struct sw_cfi_fde fde;

	code->eh_frame = (struct sw_cfi_section){ .cpu = sw_native_cpu(),
						  .bytes = code->data,
						  .size = (sw_size)data.size,
						  .address = data.start };
	for (sw_size offset = 0; sw_cfi_next_fde(&code->eh_frame, &offset, &fde);) {
		if (fde.fault)
			return -ENOEXEC;
		describes_it |= overlaps(range, fde.start, fde.size);
	}
	return describes_it ? 0 : -ENOEXEC;
}

static int open_sframe(struct code *code, struct sw_range range, struct sw_range data)
{
	struct sw_sframe *sframe = &code->sframe;
	struct sw_sframe_function function;
	bool describes_it = false;

	if (sw_sframe_init(sframe, sw_native_cpu(), code->data, (sw_size)data.size, data.start))
		return sframe->version > SW_SFRAME_LAST_VERSION ? -ENOTSUP : -ENOEXEC;
	for (sw_u32 i = 0; i < sframe->function_count; i++) {
		sw_sframe_function(sframe, i, &function);
		if (function.rows.failed)
			return -ENOEXEC;
		describes_it |= overlaps(range, function.start, function.size);
	}
	return describes_it ? 0 : -ENOEXEC;
}

/* The cache may hold that object's rules for good. Its data segments are free for code, though. */
static bool is_loaded_code(sw_addr address)
{
	struct sw_image image;

	return sw_image_at(address, &image) && sw_image_read_headers(&image) &&
	       sw_image_segment(&image, address, PF_X).size;
}

int stapwind_register_code(const void *start, size_t size, enum stapwind_format format,
			   const void *data, size_t data_size)
{
	struct sw_range range = { sw_address(start), size },
			original = { sw_address(data), data_size };
	struct sw_registered *entry;
	struct code *code;
	int status;

	if (!sw_is_user_range(range) || !sw_is_user_range(original) || data_size > MAX_DATA_SIZE ||
	    (format != STAPWIND_FORMAT_EH_FRAME && format != STAPWIND_FORMAT_SFRAME))
		return -EINVAL;
	if (is_loaded_code(range.start) || is_loaded_code(range.start + size - 1))
		return -EEXIST;
	entry = sw_registered_create(range, sizeof(*code) + data_size);
	if (!entry)
		return -ENOMEM;
	code = entry->payload;
	code->format = format;
	memcpy(code->data, data, data_size);
	status = (format == STAPWIND_FORMAT_SFRAME ? open_sframe : open_eh_frame)(code, range,
										  original);
	if (status) {
		free(entry);
		return status;
	}
	if (!sw_new_keys(range, &code->keys))
		code->keys.range.size = 0;
	return sw_registry_add(&sw_registered_code, entry);
}

int stapwind_unregister_code(const void *start)
{
	return sw_registry_remove(&sw_registered_code, sw_address(start));
}
