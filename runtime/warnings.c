/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "warnings.h"

#include "embedded.h"
#include "kernel/module_identity.h"
#include "kernel/modules.h"
#include "script.h"
#include "symbolize.h"
#include "user/files.h"
#include "user/mappings.h"

static bool sw_is_first_warning(int *warned)
{
	return !READ_ONCE(*warned) && !xchg(warned, 1);
}

static bool sw_is_named_path(const char *path)
{
	for (unsigned i = 0; i < sw_script.embedded_count; i++)
		if (!strcmp(sw_embedded_tables[i].path, path))
			return true;
	return false;
}

static void sw_warn_of_file(struct sw_file *file, enum sw_stop reason)
{
	if (!sw_is_first_warning(&file->warned))
		return;
	if (reason == SW_STOP_TABLE_LIMIT)
		sw_stap_warn(
			"stapwind: no room for the table of %s; raise -DSTAPWIND_TABLE_KB from %d",
			file->path, STAPWIND_TABLE_KB);
	else if (READ_ONCE(file->request) == SW_ANSWERED)
		sw_stap_warn("stapwind: no table for %s: %s", file->path, file->trouble);
	else if (file->is_vdso)
		sw_stap_warn(
			"stapwind: no table for %s; install the kernel's debug package where the script is compiled",
			file->path);
	else if (sw_is_named_path(file->path))
		sw_stap_warn(
			"stapwind: %s is not the file that the script was compiled for; compile it again, with -d and the path of this copy",
			file->path);
	else
		sw_stap_warn("stapwind: no table for %s; compile the script with -d %s", file->path,
			     file->path);
}

static bool sw_warn_of_skipped_debug_file(struct sw_object *object)
{
	if (object->skipped_debug_file && sw_is_first_warning(&object->warned))
		sw_stap_warn("stapwind: %s is without its debug file %s", object->path,
			     object->skipped_debug_file);
	return object->skipped_debug_file;
}

static void sw_warn_of_object(const struct sw_mapping *mapping, unsigned long site)
{
	struct sw_object *object = mapping->object;
	struct sw_symbol_info info;
	const char *remedy;

	if (sw_warn_of_skipped_debug_file(object) || !sw_is_first_warning(&object->warned))
		return;
	if (object->table.header->flags & SW_TABLE_HAS_DEBUG_DATA)
		remedy = "build it with -fasynchronous-unwind-tables, and give its assembly CFI";
	else if (object->is_late)
		remedy =
			"install its debug file and start the script again, or build it with -fasynchronous-unwind-tables";
	else
		remedy =
			"install its debug file and compile the script with --poison-cache, or build it with -fasynchronous-unwind-tables";
	sw_symbolize_user(mapping, site, 0, &info);
	sw_stap_warn("stapwind: %s has no usable unwind data at +0x%lx; %s", info.object,
		     info.object_offset, remedy);
}

static void sw_warn_of_user_gap(struct sw_walker *walker)
{
	static int warned_of_anonymous, warned_of_full_list;
	const struct sw_mapping *mapping = sw_code_mapping(walker, walker->walk.gap_site);

	/* A table that has only just come, or a mapping that was changing, is no fault of a file.
	 */
	if (!mapping || mapping->is_uprobe_area || walker->lost_a_mapping ||
	    walker->gap_reason == SW_STOP_TABLE_PENDING)
		return;
	if (walker->gap_reason == SW_STOP_FILE_LIMIT) {
		if (sw_is_first_warning(&warned_of_full_list))
			sw_stap_warn(
				"stapwind: the list of mapped files is full; raise -DSTAPWIND_MAX_FILES from %d",
				STAPWIND_MAX_FILES);
	} else if (mapping->object) {
		sw_warn_of_object(mapping, walker->walk.gap_site);
	} else if (mapping->file) {
		sw_warn_of_file(mapping->file, walker->gap_reason);
	} else if (sw_is_first_warning(&warned_of_anonymous)) {
		sw_stap_warn(
			"stapwind: generated code in %s has no unwind data, so its callers are guessed; for exact ones, node needs the table of its V8, and Java that of libjvm.so and -XX:+PreserveFramePointer",
			current->comm);
	}
}

static void sw_warn_of_kernel_gap(struct sw_walker *walker)
{
	const struct module *module = sw_module_at(walker->walk.gap_site);
	struct sw_module_load *load = sw_load_of(module);

	if (load && module != THIS_MODULE && sw_is_first_warning(&load->warned))
		sw_stap_warn(
			"stapwind: module %s has no unwind data at 0x%lx; build it with debug information, and use -d %s",
			load->name, (unsigned long)walker->walk.gap_site, load->name);
}
