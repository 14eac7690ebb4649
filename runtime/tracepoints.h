/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Attaches to the kernel's tracepoints by name, as they are not exported. */
#ifndef SW_TRACEPOINTS_H
#define SW_TRACEPOINTS_H

#include <linux/tracepoint.h>

struct sw_tracepoint {
	const char *name;
	void *handler;
	struct tracepoint *attached;
};

static void sw_attach_if_named(struct tracepoint *tracepoint, void *wanted)
{
	struct sw_tracepoint *hook = wanted;

	if (!strcmp(tracepoint->name, hook->name) &&
	    !tracepoint_probe_register(tracepoint, hook->handler, NULL))
		hook->attached = tracepoint;
}

static void sw_tracepoint_attach(struct sw_tracepoint *hook)
{
	for_each_kernel_tracepoint(sw_attach_if_named, hook);
}

/* Its handler may still run until tracepoint_synchronize_unregister. */
static void sw_tracepoint_detach(struct sw_tracepoint *hook)
{
	if (hook->attached)
		tracepoint_probe_unregister(hook->attached, hook->handler, NULL);
	hook->attached = NULL;
}

#endif
