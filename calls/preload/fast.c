/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The fast preload: the least that a reader needs if no event is lost and every call returns. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "calls/preload/fast_events.h"

__attribute__((visibility("default"))) void __cyg_profile_func_enter(void *function, void *site);
__attribute__((visibility("default"))) void __cyg_profile_func_exit(void *function, void *site);

void __cyg_profile_func_enter(void *function, void *site)
{
	(void)site;
	lttng_ust_tracepoint(stapwind_calls_fast_v1, entry, (uintptr_t)function);
}

void __cyg_profile_func_exit(void *function, void *site)
{
	(void)function;
	(void)site;
	lttng_ust_tracepoint(stapwind_calls_fast_v1, exit);
}
