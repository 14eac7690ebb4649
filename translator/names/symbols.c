/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Gathers symbols from wherever an object has them, and leaves one name for each address. */
#include "translator/names/symbols.h"

#include "objfile/alias.h"
#include "objfile/unsized.h"
#include "translator/sources/sources.h"

#include <stdlib.h>
#include <string.h>

struct candidate {
	sw_addr start;
	sw_addr end; /* for a label, that of its FDE or section */
	struct sw_alias alias;
	bool is_label; /* it has no size, and runs to the next symbol */
	bool has_function_type;
	bool owns_fde; /* it is a label, and the FDE shows it to be a function */
	bool is_code;
	bool is_plt_entry;
};

struct gathering {
	struct sw_object *object;
	SW_VECTOR(struct candidate) candidates;
	/* These hold the candidates' names. */
	struct sw_elf_file mini_debug_file;
	Dwfl *session;
	bool has_sorted_fdes;
};

static void add_candidate(struct gathering *gathering, struct candidate candidate)
{
	struct sw_object *object = gathering->object;

	if (!object->refusal && sw_object_spend(object, strlen(candidate.alias.name)))
		*SW_PUSH(gathering->candidates) = candidate;
}

/* In the kernel a label runs to the next symbol whatever the FDEs say, as in kallsyms. */
static void end_label(struct gathering *gathering, struct candidate *label, sw_addr limit)
{
	static const struct sw_range_index no_fdes;
	struct sw_object *object = gathering->object;
	struct sw_unsized_extent extent;

	if (!gathering->has_sorted_fdes)
		sw_range_index_sort(&object->fdes);
	gathering->has_sorted_fdes = true;
	extent = sw_unsized_extent(object->kind == SW_OBJECT_USER ? &object->fdes : &no_fdes,
				   label->start, label->has_function_type, limit);
	label->is_label = true;
	label->end = extent.end;
	label->owns_fde = extent.is_function;
}

/*
 * `is_full` is false for .dynsym and MiniDebugInfo. They omit symbols, so a label without a size
 * must not be stretched to the next one.
 */
static void consider(struct gathering *gathering, const struct sw_elf_symbol *symbol, bool is_full)
{
	const struct sw_elf_section *section = symbol->section;
	unsigned type = GELF_ST_TYPE(symbol->entry.st_info);
	bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
	struct candidate candidate = {
		.start = symbol->address,
		.end = symbol->address + symbol->entry.st_size,
		.alias = { symbol->name, sw_alias_rank(symbol->name, &symbol->entry) },
		.has_function_type = is_function,
		.is_code = section ? section->header.sh_flags & SHF_EXECINSTR : is_function,
	};

	if ((!is_function && type != STT_OBJECT && type != STT_NOTYPE) ||
	    !sw_is_symbol_name(symbol->name))
		return;
	if (!symbol->entry.st_size) {
		/* A program's labels in data, such as _edata, mark edges and name nothing. */
		if (!candidate.is_code && gathering->object->kind == SW_OBJECT_USER)
			return;
		end_label(gathering, &candidate,
			  is_full && section ? section->address + section->header.sh_size
					     : candidate.start);
	}
	if (candidate.end > candidate.start && (!section || candidate.start >= section->address))
		add_candidate(gathering, candidate);
}

static void add_table(struct gathering *gathering, struct sw_elf_symbols symbols, bool is_full)
{
	struct sw_elf_symbol symbol;

	for (size_t i = 0; sw_elf_symbol(&symbols, i, &symbol); i++)
		if (symbol.section && (symbol.section->header.sh_flags & SHF_ALLOC))
			consider(gathering, &symbol, is_full);
}

static void add_partial_table(struct gathering *gathering, const struct sw_elf_file *file,
			      unsigned type)
{
	add_table(gathering, sw_elf_symbols(file, sw_elf_section_of_type(file, type)), false);
}

static void add_mini_debug_info(struct gathering *gathering)
{
	struct sw_contents packed = sw_object_read(gathering->object, ".gnu_debugdata");
	const char *fault;

	if (!packed.bytes)
		return;
	fault = sw_elf_open_packed(&gathering->mini_debug_file, packed.bytes, packed.size);
	if (fault)
		sw_object_warn(gathering->object, ".gnu_debugdata is skipped: %s", fault);
	add_partial_table(gathering, &gathering->mini_debug_file, SHT_SYMTAB);
	free(packed.bytes);
}

/* Without section headers, only the hash tables give the number of symbols. libdwfl reads those. */
static void add_dynamic_segment(struct gathering *gathering)
{
	Dwfl_Module *module = sw_object_report(gathering->object, &gathering->session);
	int count = module ? dwfl_module_getsymtab(module) : 0;

	for (int i = 1; i < count; i++) {
		struct sw_elf_symbol symbol = { 0 };
		GElf_Addr loaded;

		symbol.name = dwfl_module_getsym_info(module, i, &symbol.entry, &loaded, NULL, NULL,
						      NULL);
		symbol.address = sw_elf_symbol_value(&gathering->object->file, &symbol.entry);
		if (symbol.name && symbol.entry.st_shndx && symbol.entry.st_shndx < SHN_LORESERVE)
			consider(gathering, &symbol, false);
	}
}

static void add_plt_entry(void *context, const char *name, sw_addr start, sw_u64 size)
{
	const GElf_Sym local = { .st_size = size };

	add_candidate(context, (struct candidate){ .start = start,
						   .end = start + size,
						   .alias = { name, sw_alias_rank(name, &local) },
						   .is_code = true,
						   .is_plt_entry = true });
}

static void add_go_functions(struct gathering *gathering)
{
	struct sw_go_function function;

	for (sw_u32 i = 0; sw_next_go_function(gathering->object, &i, &function);) {
		const GElf_Sym local = { .st_size = function.end - function.start };

		add_candidate(gathering,
			      (struct candidate){ .start = function.start,
						  .end = function.end,
						  .alias = { function.name,
							     sw_alias_rank(function.name, &local) },
						  .is_code = true });
	}
}

static void gather(struct gathering *gathering)
{
	const struct sw_elf_file *file = &gathering->object->file;
	struct sw_elf_symbols full = sw_object_symbols(gathering->object);

	if (full.count) {
		add_table(gathering, full, true);
	} else if (file->section_count) {
		add_go_functions(gathering);
		add_mini_debug_info(gathering);
		add_partial_table(gathering, file, SHT_DYNSYM);
	} else {
		add_dynamic_segment(gathering);
	}
	sw_find_plt_entries(file, add_plt_entry, gathering);
}

static int by_start_then_alias(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	int order = SW_COMPARE(a->start, b->start);

	order = order ? order : sw_compare_aliases(&a->alias, &b->alias);
	return order ? order : SW_COMPARE(b->end, a->end);
}

/*
 * A symbol inside a sized one is left out, since the rest of the outer one would lose its name.
 * In kernel code it stays, because kallsyms names entry code by such labels.
 */
static bool is_hidden_by(const struct sw_object *object, const struct candidate *outer,
			 const struct candidate *inner)
{
	if (inner->start == outer->start)
		return true;
	if (outer->owns_fde && inner->is_label && !inner->has_function_type)
		return inner->start < outer->end;
	if (outer->is_label || (object->kind != SW_OBJECT_USER && inner->is_code))
		return false;
	return inner->is_label ? inner->start < outer->end : inner->end <= outer->end;
}

static sw_u32 add_name(struct sw_interner *strings, const struct candidate *candidate)
{
	size_t length = sw_unversioned_length(candidate->alias.name);
	char *name;
	sw_u32 offset;

	if (!candidate->alias.name[length] && !candidate->is_plt_entry)
		return sw_string_offset(strings, candidate->alias.name);
	name = sw_asprintf("%.*s%s", (int)length, candidate->alias.name,
			   candidate->is_plt_entry ? "@plt" : "");
	offset = sw_string_offset(strings, name);
	free(name);
	return offset;
}

sw_named_ranges sw_read_symbols(struct sw_object *object, struct sw_interner *strings)
{
	struct gathering gathering = { .object = object };
	const struct candidate *all;
	sw_named_ranges ranges = { 0 };

	gather(&gathering);
	if (object->refusal)
		gathering.candidates.count = 0;
	SW_SORT(gathering.candidates, by_start_then_alias);
	all = gathering.candidates.items;
	for (size_t i = 0, next, count = gathering.candidates.count; i < count; i = next) {
		sw_addr end = all[i].end;

		for (next = i + 1; next < count && is_hidden_by(object, &all[i], &all[next]);)
			next++;
		if (next < count && all[next].start < end)
			end = all[next].start;
		*SW_PUSH(ranges) = (struct sw_named_range){ all[i].start, end - all[i].start,
							    add_name(strings, &all[i]) };
	}
	free(gathering.candidates.items);
	sw_elf_close(&gathering.mini_debug_file);
	dwfl_end(gathering.session);
	return ranges;
}
