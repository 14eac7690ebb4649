/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Attaches to the kernel's tracepoints by name, as they are not exported. */
#ifndef SW_LATE_TRACEPOINTS_H
#define SW_LATE_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct sw_tracepoint {
	const char *symbol;
	void *handler;
	struct tracepoint *attached;
};

#define SW_TRACEPOINT(name, function)                                 \
	{                                                             \
		.symbol = "__tracepoint_" name, .handler = (function) \
	}

static void sw_tracepoint_attach(struct sw_tracepoint *hook)
{
	struct tracepoint *tracepoint = (void *)kallsyms_lookup_name(hook->symbol);

	if (tracepoint && !tracepoint_probe_register(tracepoint, hook->handler, NULL))
		hook->attached = tracepoint;
}

/* Its handler may still run until tracepoint_synchronize_unregister. */
static void sw_tracepoint_detach(struct sw_tracepoint *hook)
{
	if (hook->attached)
		tracepoint_probe_unregister(hook->attached, hook->handler, NULL);
	hook->attached = NULL;
}

#endif
