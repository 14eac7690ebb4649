/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * stapwind_register_code. The input is a format, how far the code is from the data, the size of the
 * code, and the data.
 */
#include "fuzz.h"

#include "lib/process/jit.h"
#include "lib/stapwind.h"

#include <errno.h>

#define PLACES_TRIED 16

static void look_in_code(struct sw_range code)
{
	struct sw_keys keys;
	struct sw_rule rule;

	for (unsigned place = 0; place <= PLACES_TRIED; place++) {
		sw_addr site = code.start + (code.size - 1) / PLACES_TRIED * place;

		assert(sw_jit_rule(site, &rule) && sw_jit_keys(site, &keys));
		assert(!keys.range.size || sw_keys_cover(&keys, site));
		check_rule(sw_native_cpu(), &rule);
	}
	assert(!sw_jit_rule(code.start - 1, &rule) && !sw_jit_rule(code.start + code.size, &rule));
}

void fuzz(struct input input)
{
	static const enum stapwind_format formats[] = { STAPWIND_FORMAT_EH_FRAME,
							STAPWIND_FORMAT_SFRAME };
	const enum stapwind_format format = formats[take_number(&input, 1) % SW_COUNT(formats)];
	const uint64_t distance = take_number(&input, 8), size = take_number(&input, 8);
	const struct input data = take_bytes(&input, input.size);
	const void *code = sw_pointer(sw_address(data.bytes) + distance);
	int status = stapwind_register_code(code, size, format, data.bytes, data.size);

	assert(!status || status == -EINVAL || status == -EEXIST || status == -ENOEXEC ||
	       status == -ENOTSUP);
	assert(status ||
	       stapwind_register_code(code, size, format, data.bytes, data.size) == -EEXIST);
	drop(data);
	if (!status)
		look_in_code((struct sw_range){ sw_address(code), size });
	assert(stapwind_unregister_code(code) == (status ? -ENOENT : 0) && !sw_jit_is_used());
}
