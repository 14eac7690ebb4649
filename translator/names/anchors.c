/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Picks the symbols from which a running kernel tells where it loaded each span. */
#include "translator/names/symbols.h"

#include <stdlib.h>
#include <string.h>

void sw_anchor_at(const struct sw_object *object, const char *name, struct sw_interner *strings,
		  struct sw_span *spans)
{
	struct sw_elf_symbols symbols = sw_object_symbols(object);
	struct sw_elf_symbol symbol;

	if (!sw_elf_find_symbol(&symbols, name, &symbol))
		return;
	for (struct sw_span *span = spans; span < spans + object->spans.count; span++) {
		if (symbol.address - span->address < span->size) {
			span->anchor_name = sw_string_offset(strings, name);
			span->anchor_offset = (sw_u32)(symbol.address - span->address);
		}
	}
}

/* How good an anchor a symbol is: 0 if kallsyms may lack it. Global ones survive any stripping. */
static unsigned merit(const struct sw_elf_symbol *symbol)
{
	unsigned type = GELF_ST_TYPE(symbol->entry.st_info);

	if (!symbol->section || symbol->entry.st_value >= symbol->section->header.sh_size ||
	    type > STT_FUNC || !*symbol->name || strchr(".$", *symbol->name))
		return 0;
	return 1 + type + (GELF_ST_BIND(symbol->entry.st_info) == STB_GLOBAL ? 4 : 0);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct sw_elf_symbol *)left)->name,
		      ((const struct sw_elf_symbol *)right)->name);
}

/* The debug file is no help here: kallsyms has only the symbols of the file that was loaded. */
static void anchor_module(struct sw_object *object, struct sw_interner *strings,
			  struct sw_span *spans)
{
	const struct sw_elf_file *file = &object->file;
	struct sw_elf_symbols table =
		sw_elf_symbols(file, sw_elf_section_of_type(file, SHT_SYMTAB));
	struct sw_elf_symbol *symbols = sw_calloc(table.count, sizeof(*symbols));
	struct sw_elf_symbol *best = sw_calloc(file->section_count, sizeof(*best));
	size_t count = 0;

	while (sw_elf_symbol(&table, count, &symbols[count]) &&
	       sw_object_spend(object, strlen(symbols[count].name)))
		count++;
	count = object->refusal ? 0 : count;
	sw_qsort(symbols, count, sizeof(*symbols), by_name);
	for (size_t i = 0; i < count; i++) {
		const struct sw_elf_symbol *symbol = &symbols[i];
		bool is_unique = (!i || by_name(symbol - 1, symbol)) &&
				 (i + 1 == count || by_name(symbol, symbol + 1));

		if (is_unique && symbol->section &&
		    merit(symbol) > merit(&best[symbol->section - file->sections]))
			best[symbol->section - file->sections] = *symbol;
	}
	for (size_t i = 0; i < object->spans.count; i++) {
		const struct sw_elf_symbol *anchor =
			&best[object->spans.items[i].section - file->sections];

		if (anchor->section) {
			spans[i].anchor_name = sw_string_offset(strings, anchor->name);
			spans[i].anchor_offset = (sw_u32)anchor->entry.st_value;
		}
	}
	free(symbols);
	free(best);
}

void sw_find_anchors(struct sw_object *object, struct sw_interner *strings, struct sw_span *spans)
{
	if (object->kind == SW_OBJECT_KERNEL)
		sw_anchor_at(object, "_stext", strings, spans);
	else if (object->kind == SW_OBJECT_MODULE)
		anchor_module(object, strings, spans);
}
