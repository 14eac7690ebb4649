/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/symbolizer.h"

#include "objfile/debug_search.h"
#include "objfile/demangle.h"
#include "objfile/function_index.h"
#include "objfile/go_file.h"
#include "objfile/source_index.h"
#include "util/intern.h"
#include "util/memory.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct sw_symbolizer {
	char *name;
	char *problem;
	struct sw_debug_search search;
	Dwfl *session;
	Dwfl_Module *module; /* null without a file */
	Elf *elf;
	Dwarf_Addr bias; /* from an address as linked to one of the session */
	bool indexed;
	struct sw_function_index functions;
	struct sw_dwarf_package *package; /* or null */
	struct sw_source_index sources;
	struct sw_go_table go;
	struct sw_interner texts;
};

static void load(struct sw_symbolizer *symbolizer, const char *path)
{
	Dwfl_Module *module = dwfl_report_offline(symbolizer->session, symbolizer->name, path, -1);

	dwfl_report_end(symbolizer->session, NULL, NULL);
	if (module)
		sw_debug_search_attach(&symbolizer->search, module);
	symbolizer->elf = module ? dwfl_module_getelf(module, &symbolizer->bias) : NULL;
	if (symbolizer->elf)
		symbolizer->module = module;
	else
		symbolizer->problem = sw_asprintf("%s: %s", path, dwfl_errmsg(-1));
	symbolizer->package = sw_dwarf_package_open(path, symbolizer->search.local_file);
}

struct sw_symbolizer *sw_symbolizer_create_for_file(const char *name, const char *path,
						    const char *sysroot)
{
	struct sw_symbolizer *symbolizer = sw_calloc(1, sizeof(*symbolizer));

	symbolizer->name = sw_asprintf("%s", basename(name));
	sw_debug_search_init(&symbolizer->search, path, sysroot);
	symbolizer->session = dwfl_begin(&symbolizer->search.callbacks);
	if (path)
		load(symbolizer, path);
	else
		symbolizer->problem = sw_asprintf("%s: found no file with its build-id", name);
	return symbolizer;
}

struct sw_symbolizer *sw_symbolizer_create(const struct sw_wanted_object *wanted)
{
	char *problem, *path = sw_locate_object(wanted, &problem);
	struct sw_symbolizer *symbolizer;

	if (!path)
		path = sw_locate_by_build_id(wanted->build_id, wanted->sysroot, true);
	symbolizer = sw_symbolizer_create_for_file(wanted->path, path, wanted->sysroot);
	if (path) {
		free(problem);
	} else {
		free(symbolizer->problem);
		symbolizer->problem = problem;
	}
	free(path);
	return symbolizer;
}

void sw_symbolizer_destroy(struct sw_symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	sw_interner_deinit(&symbolizer->texts);
	sw_source_index_deinit(&symbolizer->sources);
	sw_function_index_deinit(&symbolizer->functions);
	sw_dwarf_package_close(symbolizer->package);
	dwfl_end(symbolizer->session);
	sw_debug_search_deinit(&symbolizer->search);
	free(symbolizer->problem);
	free(symbolizer->name);
	free(symbolizer);
}

const char *sw_symbolizer_problem(const struct sw_symbolizer *symbolizer)
{
	return symbolizer->problem;
}

/* Null for a symbol that the object does not define. */
static const char *read_symbol(const struct sw_symbolizer *symbolizer, int number, GElf_Sym *symbol,
			       uint64_t *address)
{
	GElf_Word section;
	const char *name = dwfl_module_getsym_info(symbolizer->module, number, symbol, address,
						   &section, NULL, NULL);

	if (!name || !*name || section == SHN_UNDEF || section == (GElf_Word)-1)
		return NULL;
	*address -= symbolizer->bias;
	return name;
}

static void build_indexes(struct sw_symbolizer *symbolizer)
{
	Dwarf_Addr dwarf_bias = 0;
	Dwarf *dwarf = sw_checked_dwarf(symbolizer->module, &dwarf_bias);

	sw_function_index_init(&symbolizer->functions, symbolizer->module, dwarf);
	sw_source_index_init(&symbolizer->sources,
			     (struct sw_source_files){ dwarf, symbolizer->package,
						       &symbolizer->functions.ranges,
						       symbolizer->bias - dwarf_bias });
	sw_find_go_table(symbolizer->elf, &symbolizer->go);
	symbolizer->indexed = true;
}

static void name_frame(struct sw_symbolizer *symbolizer, uint64_t address,
		       struct sw_source_frame *frame)
{
	char *name = frame->symbol ? sw_demangle(frame->symbol)
				   : sw_asprintf("%s+0x%" PRIx64, symbolizer->name, address);

	if (frame->lambda_host && !sw_is_mangled(frame->symbol)) {
		char *host = sw_demangle(frame->lambda_host);

		free(name);
		name = sw_asprintf("%s::{lambda at line %u}", host, frame->lambda_line);
		free(host);
	}
	frame->function = sw_keep_text(&symbolizer->texts, name);
	free(name);
}

/*
 * Prefers DWARF's name, which is the one in the source, to a symbol that may be an alias such as
 * init_module. The symbol wins over an internal name such as __GI_read, and in C++, where DWARF
 * leaves the scope out of a static function's name.
 */
static const char *better_name(const char *in_dwarf, const char *in_table)
{
	return in_dwarf && *in_dwarf != '_' && !sw_is_mangled(in_table) ? in_dwarf : in_table;
}

void sw_symbolize(struct sw_symbolizer *symbolizer, uint64_t address, struct sw_site *site)
{
	struct sw_source_frame *outer;
	const char *name;

	if (symbolizer->module && !symbolizer->indexed)
		build_indexes(symbolizer);
	if (sw_go_site(&symbolizer->go, address, site)) {
		for (unsigned i = 0; i < site->count; i++)
			site->frames[i].function = site->frames[i].symbol;
		return;
	}
	sw_source_index_find(&symbolizer->sources, address, site);
	outer = &site->frames[site->count - 1];
	name = sw_function_at(&symbolizer->functions, address);
	if (name)
		outer->symbol = better_name(outer->symbol, name);
	for (unsigned i = 0; i < site->count; i++)
		name_frame(symbolizer, address, &site->frames[i]);
}

uint64_t sw_function_start(struct sw_symbolizer *symbolizer, uint64_t address)
{
	return symbolizer->indexed ? sw_fde_start(&symbolizer->functions, symbolizer->module,
						  symbolizer->sources.given.dwarf, address)
				   : address;
}

struct sw_code_start sw_symbolizer_code_start(struct sw_symbolizer *symbolizer)
{
	GElf_Phdr segment;

	for (int i = 0; symbolizer && gelf_getphdr(symbolizer->elf, i, &segment); i++) {
		const uint64_t excess = segment.p_align ? segment.p_vaddr % segment.p_align : 0;

		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    excess <= segment.p_offset)
			return (struct sw_code_start){ segment.p_offset - excess,
						       segment.p_vaddr - excess };
	}
	return (struct sw_code_start){ 0 };
}

uint64_t sw_symbolizer_offset_of(struct sw_symbolizer *symbolizer, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(symbolizer->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	return address;
}

bool sw_code_address(const GElf_Phdr *segment, uint64_t offset, uint64_t *address)
{
	*address = segment->p_vaddr + offset - segment->p_offset;
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
	       offset - segment->p_offset < segment->p_filesz;
}

bool sw_symbolizer_file_offset(struct sw_symbolizer *symbolizer, uint64_t offset, uint64_t *address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(symbolizer->elf, i, &segment); i++)
		if (sw_code_address(&segment, offset, address))
			return true;
	return false;
}

bool sw_symbolizer_section(struct sw_symbolizer *symbolizer, const char *name, uint64_t *address)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(symbolizer->elf, &names) != 0)
		return false;
	/* In a kernel module, libdw has laid the sections out and noted where. */
	while ((section = elf_nextscn(symbolizer->elf, section)) &&
	       gelf_getshdr(section, &header)) {
		const char *candidate = elf_strptr(symbolizer->elf, names, header.sh_name);

		if (!(header.sh_flags & SHF_ALLOC) || !candidate || strcmp(candidate, name) != 0)
			continue;
		*address = header.sh_addr;
		return true;
	}
	return false;
}

bool sw_symbolizer_symbol(struct sw_symbolizer *symbolizer, const char *name, uint64_t *address)
{
	int count = symbolizer->module ? dwfl_module_getsymtab(symbolizer->module) : 0;

	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		const char *candidate = read_symbol(symbolizer, i, &symbol, address);

		if (candidate && !strcmp(candidate, name))
			return true;
	}
	return false;
}

void sw_put_frame(FILE *out, const struct sw_source_frame *frame, bool inlined, const char *object)
{
	sw_put_text(out, frame->function);
	if (inlined)
		fputs(" (inlined)", out);
	if (frame->file) {
		fputs(" at ", out);
		sw_put_text(out, frame->file);
		fprintf(out, ":%u", frame->line);
	}
	if (object && frame->symbol) {
		fputs(" in ", out);
		sw_put_text(out, basename(object));
	}
}
