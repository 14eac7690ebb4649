/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Calls to functions that the kernel does not export. Where it checks indirect branches, it has
 * sealed these against calls through a pointer; a static call is a direct one.
 */
#ifndef SW_KERNEL_CALL_H
#define SW_KERNEL_CALL_H

#include <linux/static_call.h>

/* Until it is bound, and if the kernel lacks it, the function returns 0. */
#define SW_UNEXPORTED(result, name, ...)               \
	typedef result sw_##name##_fn(__VA_ARGS__);    \
	static result sw_##name##_missing(__VA_ARGS__) \
	{                                              \
		return 0;                              \
	}                                              \
	DEFINE_STATIC_CALL(sw_##name, sw_##name##_missing)

/* May sleep. False if the kernel has no such function. */
#define SW_BIND(name)                                                        \
	({                                                                   \
		sw_##name##_fn *found = (void *)kallsyms_lookup_name(#name); \
		if (found)                                                   \
			static_call_update(sw_##name, found);                \
		found != NULL;                                               \
	})

#define SW_CALL(name) static_call(sw_##name)

#endif
