/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/code_file.h"

#include "objfile/debug_file.h"
#include "translator/translate.h"
#include "util/memory.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

/* A program that embeds an interpreter may export none of it, and yet have its symbols. */
static sw_bool find_symbol(void *elf, const char *name, struct sw_range *place)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
		Elf_Data *data = header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB
					 ? elf_getdata(section, NULL)
					 : NULL;

		for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
			const char *candidate =
				symbol.st_shndx && symbol.st_size
					? elf_strptr(elf, header.sh_link, symbol.st_name)
					: NULL;

			if (candidate && !strcmp(candidate, name)) {
				*place = (struct sw_range){ symbol.st_value, symbol.st_size };
				return true;
			}
		}
	}
	return false;
}

void sw_code_file_find_interpreter(struct sw_code_file *file)
{
	Elf *elf = file->bytes ? elf_memory((char *)(uintptr_t)file->bytes, file->size) : NULL;

	if (gelf_getclass(elf) == ELFCLASS64)
		sw_python_recognise(&file->python, find_symbol, elf);
	elf_end(elf);
}

char *sw_code_file_translate(struct sw_code_file *file, const char *path, int fd,
			     const char *sysroot)
{
	char *folders = sw_debug_folders(sysroot);
	struct sw_translate_options options = { .find_debug_file = true, .debug_path = folders };
	struct sw_translation translation;
	const bool translated = sw_translate(path, fd, &options, &translation);
	const char *fault =
		translated ? sw_table_init(&file->table, translation.bytes, translation.size)
			   : NULL;

	free(folders);
	if (!translated)
		return sw_asprintf("%s", translation.error);
	if (fault) {
		free(translation.bytes);
		return sw_asprintf("%s: %s", path, fault);
	}
	file->table_bytes = translation.bytes;
	sw_code_file_find_interpreter(file);
	return NULL;
}

void sw_code_file_rule(const struct sw_code_file *file, const struct sw_cpu *cpu, sw_u64 offset,
		       struct sw_rule *rule)
{
	const struct sw_span *span = file && file->table_bytes && file->table.cpu == cpu
					     ? sw_table_code_span(&file->table, offset, 1)
					     : NULL;

	if (span)
		sw_table_rule(&file->table, span, offset - span->file_offset, rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
}
