/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/go_file.h"

#include "objfile/elf_contents.h"

#include <gelf.h>
#include <string.h>

#define MODULE_WORDS (SW_GO_LAST_DATA_WORD + 1)

struct sw_cursor sw_bytes_at_address(Elf *elf, sw_addr address)
{
	const Elf_Data *data;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);)
		if (header.sh_type == SHT_PROGBITS && (header.sh_flags & SHF_ALLOC) &&
		    address - header.sh_addr < header.sh_size &&
		    (data = elf_rawdata(section, NULL)) && data->d_buf)
			return sw_cursor_at(data->d_buf, data->d_size, address - header.sh_addr);
	return sw_cursor_over(NULL, 0);
}

/* Calls `visit` for each word that the loader sets to an address in the file itself. */
static void visit_relocations(Elf *elf, void (*visit)(void *context, sw_addr place, sw_addr value),
			      void *context)
{
	GElf_Rela entry;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		Elf_Data *data = header.sh_type == SHT_RELA ? elf_getdata(section, NULL) : NULL;

		for (int i = 0; data && gelf_getrela(data, i, &entry); i++)
			if (!GELF_R_SYM(entry.r_info))
				visit(context, entry.r_offset, (sw_addr)entry.r_addend);
	}
}

struct module {
	sw_addr table_address, address;
	unsigned word_size;
	sw_addr words[MODULE_WORDS];
};

static void note_start(void *context, sw_addr place, sw_addr value)
{
	struct module *module = context;

	if (value == module->table_address && !module->address)
		module->address = place;
}

static void note_word(void *context, sw_addr place, sw_addr value)
{
	struct module *module = context;

	if ((place - module->address) / module->word_size < MODULE_WORDS)
		module->words[(place - module->address) / module->word_size] = value;
}

/* Its symbol may be stripped, but nothing else points to the table. */
static bool find_module(Elf *elf, struct module *module)
{
	static const char *const sections[] = { ".go.module", ".noptrdata" };
	struct sw_cursor words;

	for (size_t i = 0; i < SW_COUNT(sections); i++) {
		const struct sw_contents data = sw_libelf_section(elf, sections[i]);

		for (words = sw_cursor_over(data.bytes, data.size);
		     !module->address && sw_cursor_left(&words);) {
			const sw_addr place = data.address + data.size - sw_cursor_left(&words);

			note_start(module, place, sw_cursor_unsigned(&words, module->word_size));
		}
	}
	visit_relocations(elf, note_start, module);
	words = sw_bytes_at_address(elf, module->address);
	for (size_t i = 0; i < MODULE_WORDS; i++)
		module->words[i] = sw_cursor_unsigned(&words, module->word_size);
	visit_relocations(elf, note_word, module);
	return module->address;
}

static bool complete_table(Elf *elf, sw_addr address, const sw_u8 *bytes, struct sw_go_table *table)
{
	struct module module = { .table_address = address, .word_size = table->word_size };

	if (!find_module(elf, &module) ||
	    module.words[1] != address + (sw_addr)(table->names.next - bytes))
		return false;
	table->text_start = module.words[SW_GO_TEXT_WORD];
	for (size_t i = SW_GO_FIRST_DATA_WORD; i <= SW_GO_LAST_DATA_WORD; i++) {
		table->function_data = sw_bytes_at_address(elf, module.words[i]);
		if (sw_go_function_data_fits(table))
			return true;
	}
	table->function_data = sw_cursor_over(NULL, 0);
	return true;
}

bool sw_find_go_table(Elf *elf, struct sw_go_table *table)
{
	/* An external linker merges it into the last. */
	static const char *const sections[] = { ".gopclntab", ".data.rel.ro.gopclntab",
						".data.rel.ro" };

	for (size_t i = 0;
	     elf && i < SW_COUNT(sections) && sw_libelf_section(elf, ".noptrdata").size; i++) {
		const struct sw_contents data = sw_libelf_section(elf, sections[i]);
		unsigned tries = 0;

		for (size_t offset = 0; offset < data.size && tries < 4; offset += sizeof(sw_u32)) {
			if (!sw_go_table_init(table, data.bytes + offset, data.size - offset))
				continue;
			if (complete_table(elf, data.address + offset, data.bytes + offset, table))
				return true;
			tries++;
		}
	}
	*table = (struct sw_go_table){ 0 };
	return false;
}

bool sw_go_site(const struct sw_go_table *table, sw_addr address, struct sw_site *site)
{
	struct sw_go_function function;

	if (!sw_go_function_at(table, address, &function))
		return false;
	for (site->count = 0; !site->count || site->frames[site->count - 1].symbol;) {
		const sw_s32 line = sw_go_value_at(table, &function, function.lines, address);
		struct sw_source_frame frame = {
			.file = sw_go_file(
				table, &function,
				sw_go_value_at(table, &function, function.file_numbers, address))
		};

		frame.line = frame.file && line > 0 ? (unsigned)line : 0;
		frame.symbol = sw_go_leave_inlined_call(table, &function, &address);
		site->count += site->count < SW_MAX_SITE_FRAMES;
		site->frames[site->count - 1] = frame;
	}
	site->frames[site->count - 1].symbol = function.name;
	return true;
}
