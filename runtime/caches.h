/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What each CPU remembers from one probe to the next. A CPU runs one probe at a time, so these need
 * no lock, and its kernel and user walks can share them.
 */
#ifndef SW_CACHES_H
#define SW_CACHES_H

#include "script.h"
#include "text/line_cache.h"
#include "unwind/rule_cache.h"

struct sw_caches {
	struct sw_rule_cache rules;
	struct sw_line_cache lines;
};

static DEFINE_PER_CPU(struct sw_caches *, sw_caches);

/* May sleep. */
static int sw_caches_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(sw_caches, cpu) = sw_stap_allocate_near(sizeof(struct sw_caches), cpu);
		if (!per_cpu(sw_caches, cpu))
			return -ENOMEM;
	}
	return 0;
}

static void sw_caches_deinit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		sw_stap_free(per_cpu(sw_caches, cpu));
		per_cpu(sw_caches, cpu) = NULL;
	}
}

#endif
