/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Starts and ends each part of the runtime. */

#include "api.h"
#include "caches.h"
#include "compat/uprobe_trampolines.h"
#include "cpu/kernel.h"
#include "ids/export.h"
#include "ids/ids.h"
#include "inspect.h"
#include "kernel/modules.h"
#include "kernel/unexported.h"
#include "late/helper.h"
#include "mixed/names.h"
#include "objects.h"
#include "script.h"
#include "self_check.h"
#include "switches.h"
#include "user/eviction.h"
#include "user/files.h"

int sw_runtime_init(void)
{
	int error;

	if (sw_script.walker_size != sizeof(struct sw_walker)) {
		sw_stap_warn("stapwind: set MAXBACKTRACE with -D, and not in the script");
		return -EINVAL;
	}
	error = sw_unexported_init();
	if (error)
		return error;
	if (sw_cpu_init()) {
		sw_switch_off(SW_SWITCH_KERNEL_STACKS, "it lacks a symbol that we need");
		sw_switch_off(SW_SWITCH_USER_STACKS, "it lacks a symbol that we need");
	}
	sw_uprobe_trampolines_init();
	error = sw_caches_init() ?: sw_objects_init() ?: sw_modules_init() ?: sw_self_check();
	if (!error)
		error = sw_file_list_init(sw_schedule_eviction);
	if (!error)
		sw_recognise_named_files();
	if (!error && sw_script.takes_ids)
		error = sw_ids_init();
	if (!error && SW_READS_INTERPRETERS)
		error = sw_mixed_init();
	if (!error && SW_READS_INTERPRETERS && sw_script.takes_ids)
		error = sw_interpreted_names_init();
	if (!error && sw_script.exports_stacks)
		error = sw_export_init();
	if (!error && sw_script.has_late_tables)
		error = sw_helper_init();
	return error;
}

void sw_runtime_deinit(void)
{
	sw_helper_deinit();
	sw_eviction_deinit();
	sw_export_deinit();
	if (SW_READS_INTERPRETERS) {
		sw_interpreted_names_deinit();
		sw_mixed_deinit();
	}
	sw_ids_deinit();
	sw_file_list_deinit();
	sw_modules_deinit();
	sw_objects_deinit();
	sw_caches_deinit();
}

struct sw_inspection sw_inspect(void)
{
	return (struct sw_inspection){ .late_table_bytes = sw_late_table_bytes,
				       .id_bytes = sw_tree_storage_size(sw_ids.used),
				       .kretprobe_trampoline = sw_kernel.kretprobe_trampoline,
				       .graph_trampoline = sw_kernel.graph_trampoline,
				       .caches = this_cpu_read(sw_caches),
				       .caches_size = sizeof(struct sw_caches) };
}
