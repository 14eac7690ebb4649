/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the embedded C of tests and benchmarks sees of the runtime's state. It may change. */
#ifndef SW_INSPECT_H
#define SW_INSPECT_H

#include "unwind/base.h"

struct sw_inspection {
	size_t late_table_bytes, id_bytes;
	struct sw_range kretprobe_trampoline, graph_trampoline;
	void *caches; /* this CPU's */
	size_t caches_size;
};

struct sw_inspection sw_inspect(void);

#endif
