/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Asks for a table as soon as any process maps code, so that it is there before the first stack.
 *
 * The hook is a kprobe on perf_event_mmap, which the kernel calls for each new mapping and each
 * mprotect, while the mapping cannot change. So it costs the same however many mappings there are,
 * and nothing in other system calls, as a tracepoint on them would.
 */
#ifndef SW_LATE_MAPPING_HOOK_H
#define SW_LATE_MAPPING_HOOK_H

/* These may sleep. The first warns if it fails; tables are then asked for only by probes. */
static bool sw_mapping_hook_init(void);
static void sw_mapping_hook_deinit(void);

#endif
