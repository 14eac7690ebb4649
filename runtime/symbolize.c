/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "symbolize.h"

#include "kernel/code.h"
#include "kernel/module_identity.h"
#include "kernel/modules.h"
#include "kernel/unexported.h"
#include "peek.h"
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
	if (!SW_LINES || !sw_table_line(table, span, offset, &info->source, &info->line))
		info->source = NULL;
}

/* Offsets count from the object's lowest page, as tools that take file+offset expect. */
static void sw_symbolize_in_user_object(const struct sw_object *object, const struct sw_span *span,
					u64 file_offset, unsigned past, struct sw_symbol_info *info)
{
	const struct sw_table *table = &object->table;
	u64 lowest = span->address, highest = 0, offset = file_offset - span->file_offset;

	for (unsigned i = 0; i < sw_table_count(table, SW_PART_SPANS); i++) {
		lowest = min(lowest, table->spans[i].address);
		highest = max(highest, table->spans[i].address + table->spans[i].size);
	}
	lowest = ALIGN_DOWN(lowest, PAGE_SIZE);
	info->object_offset = span->address + offset + past - lowest;
	info->object_size = PAGE_ALIGN(highest) - lowest;
	sw_symbolize_in_table(table, span, offset, past, info);
}

static void sw_symbolize_in_file(const struct sw_file *file, const struct sw_object *object,
				 const struct sw_span *span, u64 file_offset, unsigned past,
				 struct sw_symbol_info *info)
{
	*info = (struct sw_symbol_info){ .object_offset = file_offset + past };
	if (file) {
		info->object = file->path;
		info->object_size = file->identity.size;
	} else if (object) {
		info->object = object->name;
	}
	if (span)
		sw_symbolize_in_user_object(object, span, file_offset, past, info);
}

static void sw_symbolize_user(const struct sw_mapping *mapping, unsigned long site, unsigned past,
			      struct sw_symbol_info *info)
{
	if (mapping)
		sw_symbolize_in_file(mapping->file, mapping->object, mapping->span,
				     sw_offset_in_file(mapping, site), past, info);
	else
		*info = (struct sw_symbol_info){};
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
}

static void sw_symbolize_kernel(unsigned long address, unsigned past, char *name,
				struct sw_symbol_info *info)
{
	const struct module *module = sw_module_at(address);
	const struct sw_module_load *load = sw_load_of(module);
	struct sw_object *object = module ? (load ? load->object : NULL) : sw_kernel_object;
	struct sw_kernel_site site;

	*info = (struct sw_symbol_info){};
	if (!module && !sw_range_has(sw_kernel_image, address, 1)) {
		sw_symbolize_generated(address, past, name, info);
		return;
	}
	if (sw_find_kernel_site(object, address, &site))
		sw_symbolize_in_table(&object->table, site.span, site.offset, past, info);
	if (!info->symbol)
		sw_symbolize_by_kallsyms(address, past, name, info);
	if (module) {
		struct sw_range text = sw_module_range(module, SW_MODULE_TEXT);

		info->object = module->name;
		info->object_offset = address + past - text.start;
		info->object_size = text.size;
	} else if (info->symbol) {
		info->object = "kernel";
	}
}
