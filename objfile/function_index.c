/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/function_index.h"

#include "formats/cfi.h"
#include "objfile/alias.h"
#include "objfile/elf_contents.h"
#include "objfile/source_lines.h"
#include "objfile/unsized.h"
#include "runtime/unwind/cpu/machines.h"

#include <stdlib.h>

struct sw_function {
	uint64_t start;
	uint64_t end; /* without a size, at first the limit of sw_unsized_extent */
	struct sw_alias alias;
	bool has_size, has_function_type;
};

struct files {
	Dwfl_Module *module;
	Elf *elf, *dwarf_elf;
	GElf_Ehdr header;
	Dwarf_Addr bias;
	Elf *judged; /* the file that `is_full` is about */
	bool is_full;
};

/* .dynsym and MiniDebugInfo leave symbols out. */
static bool has_all_symbols(struct files *files, Elf *elf)
{
	if (elf != files->judged)
		files->is_full = sw_libelf_section(elf, ".symtab").size &&
				 (elf == files->elf || elf == files->dwarf_elf ||
				  !sw_libelf_section(files->elf, ".gnu_debugdata").size);
	files->judged = elf;
	return files->is_full;
}

static bool read_function(struct files *files, int number, struct sw_function *function)
{
	GElf_Word section;
	GElf_Shdr header;
	GElf_Sym symbol;
	GElf_Addr start;
	Elf *elf;
	const char *name = dwfl_module_getsym_info(files->module, number, &symbol, &start, &section,
						   &elf, NULL);
	unsigned type;

	if (!name || !sw_is_symbol_name(name) || section == SHN_UNDEF || section == (GElf_Word)-1)
		return false;
	type = GELF_ST_TYPE(symbol.st_info);
	start -= files->bias;
	*function = (struct sw_function){ .start = start,
					  .end = start + symbol.st_size,
					  .alias = { name, sw_alias_rank(name, &symbol) },
					  .has_size = symbol.st_size,
					  .has_function_type =
						  type == STT_FUNC || type == STT_GNU_IFUNC };
	if (!function->has_function_type && type != STT_NOTYPE)
		return false;
	if (symbol.st_size)
		return true;
	if (files->header.e_type == ET_REL || !gelf_getshdr(elf_getscn(elf, section), &header) ||
	    !(header.sh_flags & SHF_EXECINSTR) || start - header.sh_addr >= header.sh_size)
		return function->has_function_type;
	if (has_all_symbols(files, elf))
		function->end = header.sh_addr + header.sh_size;
	return true;
}

static void add_fdes(struct sw_range_index *fdes, const struct files *files, bool of_debug_frame)
{
	struct sw_contents contents = of_debug_frame
					      ? sw_libelf_section(files->dwarf_elf, ".debug_frame")
					      : sw_libelf_section(files->elf, ".eh_frame");
	const struct sw_cfi_section section = { .cpu = sw_cpu_for_machine(files->header.e_machine),
						.bytes = contents.bytes,
						.size = contents.size,
						.address = contents.address,
						.is_debug_frame = of_debug_frame,
						.size_is_exact = true };
	struct sw_cfi_fde fde;

	/* A kernel module's FDEs are not all relocated. */
	if (!section.cpu || files->header.e_type == ET_REL)
		return;
	for (size_t offset = 0; sw_cfi_next_fde(&section, &offset, &fde);)
		if (!fde.fault && !sw_is_discarded(fde.start))
			sw_range_index_add(fdes, fde.start, fde.start + fde.size, 0, 0);
}

static struct files files_of(Dwfl_Module *module, Dwarf *dwarf)
{
	struct files files = { .module = module, .dwarf_elf = dwarf_getelf(dwarf) };

	files.elf = dwfl_module_getelf(module, &files.bias);
	gelf_getehdr(files.elf, &files.header);
	return files;
}

static void index_fdes(struct sw_function_index *index, struct files files)
{
	add_fdes(&index->fdes, &files, false);
	add_fdes(&index->fdes, &files, true);
	sw_range_index_sort(&index->fdes);
	index->has_fdes = true;
}

/* Ends each symbol without a size, and empties those that another hides. They must be sorted. */
static void end_unsized(struct sw_function_index *index, const struct sw_range_index *fdes)
{
	uint64_t sized_end = 0, function_end = 0;
	struct sw_function *open = NULL;

	for (size_t i = 0; i < index->functions.count; i++) {
		struct sw_function *function = &index->functions.items[i];
		struct sw_unsized_extent extent;

		if (!function->has_size &&
		    (function->start < sized_end || (open && open->start == function->start) ||
		     (!function->has_function_type && function->start < function_end))) {
			function->end = function->start;
			continue;
		}
		if (open && open->end > function->start)
			open->end = function->start;
		open = function->has_size ? NULL : function;
		if (function->has_size) {
			sized_end = function->end > sized_end ? function->end : sized_end;
			continue;
		}
		extent = sw_unsized_extent(fdes, function->start, function->has_function_type,
					   function->end);
		function->end = extent.end;
		function_end = extent.is_function ? extent.end : 0;
	}
}

static int by_start_then_alias(const void *left, const void *right)
{
	const struct sw_function *a = left, *b = right;

	return a->start != b->start ? SW_COMPARE(a->start, b->start)
				    : sw_compare_aliases(&a->alias, &b->alias);
}

void sw_function_index_init(struct sw_function_index *index, Dwfl_Module *module, Dwarf *dwarf)
{
	int count = dwfl_module_getsymtab(module);
	struct files files = files_of(module, dwarf);
	struct sw_function function;
	bool lacks_sizes = false;

	*index = (struct sw_function_index){ 0 };
	for (int i = 1; i < count; i++) {
		if (read_function(&files, i, &function)) {
			*SW_PUSH(index->functions) = function;
			lacks_sizes |= !function.has_size;
		}
	}
	/* Of aliases with one rank, the index finds the one that is numbered first. */
	SW_SORT(index->functions, by_start_then_alias);
	if (lacks_sizes) {
		index_fdes(index, files);
		end_unsized(index, &index->fdes);
	}
	for (size_t i = 0; i < index->functions.count; i++) {
		function = index->functions.items[i];
		sw_range_index_add(&index->ranges, function.start, function.end,
				   function.alias.rank, i);
	}
	sw_range_index_sort(&index->ranges);
}

void sw_function_index_deinit(struct sw_function_index *index)
{
	free(index->functions.items);
	free(index->ranges.items);
	free(index->fdes.items);
}

const char *sw_function_at(const struct sw_function_index *index, uint64_t address)
{
	const struct sw_indexed_range *range = sw_range_index_find(&index->ranges, address);

	return range ? index->functions.items[range->value].alias.name : NULL;
}

uint64_t sw_fde_start(struct sw_function_index *index, Dwfl_Module *module, Dwarf *dwarf,
		      uint64_t address)
{
	const struct sw_indexed_range *fde;

	if (!index->has_fdes)
		index_fdes(index, files_of(module, dwarf));
	fde = sw_range_index_find(&index->fdes, address);
	return fde ? fde->start : address;
}
