/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/source_index.h"

#include "objfile/source_lines.h"
#include "util/memory.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* Bounds recursion through a damaged file. */
#define MAX_NESTING 256
#define CALL_OPERATOR "operator()"

struct sw_source_unit {
	Dwarf_Die root; /* with split DWARF, the skeleton */
	bool indexed;
	struct sw_source_lines lines;
	struct sw_range_index function_ranges;
	SW_VECTOR(Dwarf_Die) functions;
};

static bool add_ranges(struct sw_range_index *index, Dwarf_Die *entry, size_t value)
{
	size_t count = index->count;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;)
		if (!sw_is_discarded(start))
			sw_range_index_add(index, start, end, 0, value);
	return index->count > count;
}

void sw_source_index_init(struct sw_source_index *index, struct sw_source_files given)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die entry;

	*index = (struct sw_source_index){ .given = given };
	while (given.dwarf &&
	       dwarf_get_units(given.dwarf, unit, &unit, NULL, NULL, &entry, NULL) == 0)
		if (entry.addr && add_ranges(&index->unit_ranges, &entry, index->units.count))
			*SW_PUSH(index->units) = (struct sw_source_unit){ .root = entry };
	sw_range_index_sort(&index->unit_ranges);
}

void sw_source_index_deinit(struct sw_source_index *index)
{
	for (uint32_t i = 0; i < index->units.count; i++) {
		sw_source_lines_deinit(&index->units.items[i].lines);
		free(index->units.items[i].function_ranges.items);
		free(index->units.items[i].functions.items);
	}
	free(index->units.items);
	free(index->unit_ranges.items);
	free(index->operator_frames.items);
	sw_interner_deinit(&index->operators);
}

/* Functions nest in namespaces, in types (lambdas) and in other functions. */
static void add_functions(struct sw_source_unit *unit, Dwarf_Die *parent, unsigned nesting)
{
	Dwarf_Die entry;

	if (nesting == MAX_NESTING || dwarf_child(parent, &entry) != 0)
		return;
	do {
		if (dwarf_tag(&entry) == DW_TAG_subprogram &&
		    add_ranges(&unit->function_ranges, &entry, unit->functions.count))
			*SW_PUSH(unit->functions) = entry;
		add_functions(unit, &entry, nesting + 1);
	} while (dwarf_siblingof(&entry, &entry) == 0);
}

/*
 * gold leaves a discarded function at its offset in the discarded section, which may be inside live
 * code. A live one has the extent of a symbol.
 */
static void rank_functions(const struct sw_source_index *index, struct sw_source_unit *unit)
{
	for (size_t i = 0; i < unit->function_ranges.count; i++) {
		struct sw_indexed_range *function = &unit->function_ranges.items[i];
		const struct sw_indexed_range *symbol = sw_range_index_find(
			index->given.symbols, function->start - index->given.shift);

		function->rank = symbol && symbol->start + index->given.shift == function->start &&
				 symbol->end + index->given.shift == function->end;
	}
}

/* The root of the entries: with split DWARF, that in the package or else in the .dwo file. */
static Dwarf_Die full_root(const struct sw_source_index *index, Dwarf_Die root)
{
	Dwarf_Die split = { 0 };
	uint8_t type = 0;

	dwarf_cu_info(root.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
	if (type != DW_UT_skeleton)
		return root;
	if (!index->given.package || !sw_dwarf_package_unit(index->given.package, &root, &split))
		dwarf_cu_info(root.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	return split.addr ? split : root;
}

static void index_unit(const struct sw_source_index *index, struct sw_source_unit *unit)
{
	Dwarf_Die root = full_root(index, unit->root);

	sw_source_lines_init(&unit->lines, &unit->root);
	add_functions(unit, &root, 0);
	rank_functions(index, unit);
	sw_range_index_sort(&unit->function_ranges);
	unit->indexed = true;
}

/* Finds the call inlined directly into `scope` that holds the address. */
static bool find_inlined_call(Dwarf_Die *scope, uint64_t address, Dwarf_Die *call, unsigned nesting)
{
	Dwarf_Die entry;

	if (nesting == MAX_NESTING || dwarf_child(scope, &entry) != 0)
		return false;
	do {
		int tag = dwarf_tag(&entry);

		if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&entry, address) > 0) {
			*call = entry;
			return true;
		}
		/* A block need not state its ranges. */
		if (tag == DW_TAG_lexical_block &&
		    find_inlined_call(&entry, address, call, nesting + 1))
			return true;
	} while (dwarf_siblingof(&entry, &entry) == 0);
	return false;
}

static const char *symbol_of(Dwarf_Die *function)
{
	static const unsigned names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name };
	const char *name = NULL;
	Dwarf_Attribute attribute;

	for (size_t i = 0; !name && i < sizeof(names) / sizeof(*names); i++)
		name = dwarf_formstring(dwarf_attr_integrate(function, names[i], &attribute));
	return name;
}

/* A lambda's body is a member of a type without a name, which lies in a function. */
static void find_lambda_host(Dwarf_Die function, struct sw_source_frame *frame)
{
	Dwarf_Attribute attribute;
	Dwarf_Die *scopes = NULL;
	int count, line = 0;

	for (unsigned i = 0;
	     i < MAX_NESTING && (dwarf_attr(&function, DW_AT_abstract_origin, &attribute) ||
				 dwarf_attr(&function, DW_AT_specification, &attribute));
	     i++)
		if (!dwarf_formref_die(&attribute, &function))
			return;
	count = dwarf_getscopes_die(&function, &scopes);
	for (int i = 2;
	     i < count && (!dwarf_diename(&scopes[1]) || *dwarf_diename(&scopes[1]) == '<'); i++) {
		const char *host =
			dwarf_tag(&scopes[i]) == DW_TAG_subprogram ? symbol_of(&scopes[i]) : NULL;

		if (!host || !strncmp(host, CALL_OPERATOR, strlen(CALL_OPERATOR)))
			continue;
		if (dwarf_decl_line(&function, &line))
			dwarf_decl_line(&scopes[1], &line);
		frame->lambda_host = host;
		frame->lambda_line = (unsigned)line;
		break;
	}
	free(scopes);
}

/* The search for a DIE's parents reads its whole unit, so the result is kept. */
static struct sw_source_frame frame_of(struct sw_source_index *index, Dwarf_Die *function)
{
	struct sw_source_frame frame = { .symbol = symbol_of(function) };
	uint32_t number;

	if (!frame.symbol || strncmp(frame.symbol, CALL_OPERATOR, strlen(CALL_OPERATOR)) != 0)
		return frame;
	number = sw_intern(&index->operators, &function->addr, sizeof(function->addr));
	if (number == index->operator_frames.count) {
		find_lambda_host(*function, &frame);
		*SW_PUSH(index->operator_frames) = frame;
	}
	return index->operator_frames.items[number];
}

static void take_place(struct sw_source_unit *unit, Dwarf_Word file, Dwarf_Word line,
		       struct sw_source_frame *frame)
{
	Dwarf_Files *files;

	if (dwarf_getsrcfiles(&unit->root, &files, NULL) != 0)
		return;
	frame->file = dwarf_filesrc(files, (size_t)file, NULL, NULL);
	frame->line = frame->file ? (unsigned)line : 0;
}

static void take_call_site(struct sw_source_unit *unit, Dwarf_Die *call,
			   struct sw_source_frame *caller)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) == 0 &&
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) == 0)
		take_place(unit, file, line, caller);
}

static void take_line(struct sw_source_unit *unit, uint64_t address, struct sw_source_frame *frame)
{
	const struct sw_line_row *row = sw_source_line_at(&unit->lines, address);

	if (row && row->line)
		take_place(unit, row->file, row->line, frame);
}

static void reverse_frames(struct sw_site *site)
{
	for (unsigned low = 0, high = site->count - 1; low < high; low++, high--) {
		struct sw_source_frame frame = site->frames[low];

		site->frames[low] = site->frames[high];
		site->frames[high] = frame;
	}
}

void sw_source_index_find(struct sw_source_index *index, uint64_t address, struct sw_site *site)
{
	const struct sw_indexed_range *range;
	struct sw_source_frame *frame = site->frames;
	struct sw_source_unit *unit;
	Dwarf_Die scope, call;

	address += index->given.shift;
	range = sw_range_index_find(&index->unit_ranges, address);
	site->count = 1;
	*frame = (struct sw_source_frame){ 0 };
	if (!range)
		return;
	unit = &index->units.items[range->value];
	if (!unit->indexed)
		index_unit(index, unit);
	range = sw_range_index_find(&unit->function_ranges, address);
	if (range) {
		scope = unit->functions.items[range->value];
		*frame = frame_of(index, &scope);
		for (; find_inlined_call(&scope, address, &call, 0); scope = call) {
			take_call_site(unit, &call, frame);
			if (site->count == SW_MAX_SITE_FRAMES)
				break;
			frame = &site->frames[site->count++];
			*frame = frame_of(index, &call);
		}
	}
	if (!frame->file)
		take_line(unit, address, frame);
	reverse_frames(site);
}
