/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "warnings.h"

#include "embedded.h"
#include "kernel/module_identity.h"
#include "kernel/modules.h"
#include "symbolize.h"
#include "user/files.h"
#include "user/mappings.h"

static bool sw_is_first_warning(int *warned)
{
	return !READ_ONCE(*warned) && !xchg(warned, 1);
}

static bool sw_is_named_path(const char *path)
{
	for (int i = 0; i < SW_EMBEDDED_COUNT; i++)
		if (!strcmp(sw_embedded_tables[i].path, path))
			return true;
	return false;
}

static void sw_warn_of_file(struct sw_file *file, enum sw_stop reason)
{
	if (reason == SW_STOP_TABLE_PENDING || !sw_is_first_warning(&file->warned))
		return;
	if (reason == SW_STOP_TABLE_LIMIT)
		_stp_warn(
			"stapwind: no room for the table of %s; raise -DSTAPWIND_TABLE_KB from %d",
			file->path, STAPWIND_TABLE_KB);
	else if (READ_ONCE(file->request) == SW_ANSWERED)
		_stp_warn("stapwind: no table for %s: %s", file->path, file->trouble);
	else if (file->is_vdso)
		_stp_warn(
			"stapwind: no table for %s; install the kernel's debug package where the script is compiled",
			file->path);
	else if (sw_is_named_path(file->path))
		_stp_warn(
			"stapwind: %s is not the file that the script was compiled for; compile it again, with -d and the path of this copy",
			file->path);
	else
		_stp_warn("stapwind: no table for %s; compile the script with -d %s", file->path,
			  file->path);
}

static void sw_warn_of_user_gap(struct sw_walker *walker)
{
	static int warned_of_anonymous, warned_of_full_list;
	const struct sw_mapping *mapping = sw_code_mapping(walker, walker->walk.gap_site);
	struct sw_symbol_info info;

	if (!mapping || mapping->is_uprobe_area)
		return;
	if (mapping->object) {
		sw_symbolize_user(mapping, walker->walk.gap_site, 0, &info);
		if (sw_is_first_warning(&mapping->object->warned))
			_stp_warn(
				"stapwind: %s has no usable unwind data at +0x%lx; install its debug file, or build it with -fasynchronous-unwind-tables",
				info.object, info.object_offset);
	} else if (mapping->file) {
		sw_warn_of_file(mapping->file, walker->gap_reason);
	} else if (READ_ONCE(sw_file_numbers.refusals)) {
		if (sw_is_first_warning(&warned_of_full_list))
			_stp_warn(
				"stapwind: the list of mapped files is full; raise -DSTAPWIND_MAX_FILES from %d",
				STAPWIND_MAX_FILES);
	} else if (sw_is_first_warning(&warned_of_anonymous)) {
		_stp_warn(
			"stapwind: generated code in %s has no unwind data; have its JIT keep frame pointers",
			current->comm);
	}
}

static void sw_warn_of_kernel_gap(struct sw_walker *walker)
{
	const struct module *module = sw_module_at(walker->walk.gap_site);
	struct sw_module_load *load = sw_load_of(module);

	if (load && module != THIS_MODULE && sw_is_first_warning(&load->warned))
		_stp_warn(
			"stapwind: module %s has no unwind data at 0x%lx; build it with debug information, and use -d %s",
			load->name, (unsigned long)walker->walk.gap_site, load->name);
}
