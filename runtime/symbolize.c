/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "symbolize.h"

#include "kernel/code.h"
#include "kernel/module_identity.h"
#include "kernel/modules.h"
#include "kernel/unexported.h"
#include "peek.h"
#include "script.h"
#include "user/mappings.h"

static void sw_symbolize_in_table(const struct sw_table *table, const struct sw_span *span,
				  u64 offset, unsigned past, struct sw_symbol_info *info)
{
	const struct sw_symbol *symbol = sw_table_symbol(table, span, offset);

	if (symbol) {
		info->symbol = table->strings + symbol->name;
		info->symbol_offset = offset - symbol->offset + past;
		info->symbol_size = symbol->size;
	}
	if (sw_script.names_lines && offset < span->size) {
		info->table = table;
		info->span = span;
		info->site = offset;
	}
}

static void sw_add_source_line(struct sw_symbol_info *info)
{
	if (sw_script.names_lines && info->table &&
	    !sw_table_line(info->table, info->span, info->site, &info->source, &info->line))
		info->source = NULL;
}

/* Member by member: the kernel's compiler would clear the whole with a slow string instruction. */
static __always_inline void sw_start_symbol_info(struct sw_symbol_info *info, const char *object,
						 const char *base_name, unsigned long offset,
						 unsigned long size)
{
	info->object = object;
	info->object_base_name = base_name;
	info->object_offset = offset;
	info->object_size = size;
	info->symbol = info->source = NULL;
	info->table = NULL;
}

static void sw_symbolize_in_file(const struct sw_file *file, const struct sw_object *object,
				 const struct sw_span *span, u64 file_offset, unsigned past,
				 struct sw_symbol_info *info)
{
	if (file)
		sw_start_symbol_info(info, file->path, file->base_name, file_offset + past,
				     file->identity.size);
	else if (object)
		sw_start_symbol_info(info, object->name, object->base_name, file_offset + past, 0);
	else
		sw_start_symbol_info(info, NULL, NULL, file_offset + past, 0);
	if (!span)
		return;
	/* Offsets count from the object's lowest page, as tools that take file+offset expect. */
	info->object_offset += span->address - span->file_offset - object->linked.start;
	info->object_size = object->linked.size;
	sw_symbolize_in_table(&object->table, span, file_offset - span->file_offset, past, info);
}

static void sw_symbolize_user(const struct sw_mapping *mapping, unsigned long site, unsigned past,
			      struct sw_symbol_info *info)
{
	if (mapping)
		sw_symbolize_in_file(mapping->file, mapping->object, mapping->span,
				     sw_offset_in_file(mapping, site), past, info);
	else
		sw_start_symbol_info(info, NULL, NULL, 0, 0);
}

static void sw_symbolize_by_kallsyms(unsigned long address, unsigned past, char *name,
				     struct sw_symbol_info *info)
{
	char *module;

	if (!name)
		return;
	info->symbol = SW_CALL(kallsyms_lookup)(address, &info->symbol_size, &info->symbol_offset,
						&module, name);
	info->symbol_offset += past;
}

/* kallsyms would give other code here the name of the module init code that it has replaced. */
static void sw_symbolize_generated(unsigned long address, unsigned past, char *name,
				   struct sw_symbol_info *info)
{
	struct sw_range copy;

	if (sw_ftrace_trampoline(address, &copy))
		*info = (struct sw_symbol_info){ .object = "ftrace",
						 .symbol = "ftrace_trampoline",
						 .symbol_offset = address + past - copy.start,
						 .symbol_size = copy.size };
	else if (SW_CALL(is_bpf_text_address)(address))
		sw_symbolize_by_kallsyms(address, past, name, info);
	if (info->symbol && !info->object)
		info->object = "bpf";
	info->object_base_name = info->object;
}

static bool sw_symbolize_kernel(unsigned long address, unsigned past, char *name,
				struct sw_symbol_info *info)
{
	const bool is_in_image = sw_range_has(sw_kernel_image, address, 1);
	const struct module *module = is_in_image ? NULL : sw_module_at(address);
	struct sw_object *object = sw_kernel_object;
	struct sw_kernel_site site;

	sw_start_symbol_info(info, NULL, NULL, 0, 0);
	if (module) {
		const struct sw_range text = sw_module_range(module, SW_MODULE_TEXT);
		const struct sw_module_load *load = sw_load_of(module);

		object = load ? load->object : NULL;
		sw_start_symbol_info(info, module->name, module->name, address + past - text.start,
				     text.size);
	} else if (!is_in_image) {
		sw_symbolize_generated(address, past, name, info);
		return false;
	}
	if (sw_find_kernel_site(object, address, &site))
		sw_symbolize_in_table(&object->table, site.span, site.offset, past, info);
	if (!info->symbol)
		sw_symbolize_by_kallsyms(address, past, name, info);
	if (info->symbol && !module)
		info->object = info->object_base_name = "kernel";
	return true;
}
