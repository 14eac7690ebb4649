/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/translate.h"
#include "objfile/decompress.h"
#include "translator/names/lines.h"
#include "translator/pack/pack.h"
#include "translator/sources/sources.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *add_rules(struct sw_object *object, struct sw_packer *packer)
{
	struct sw_interner rules = { 0 };
	sw_rows rows = sw_read_rules(object, &rules);
	const char *fault =
		object->refusal ? object->refusal : sw_pack_rules(packer, &rows, &rules);

	free(rows.items);
	sw_interner_deinit(&rules);
	return fault;
}

static void add_symbols(struct sw_object *object, struct sw_packer *packer)
{
	sw_named_ranges symbols = sw_read_symbols(object, &packer->strings);

	sw_pack_symbols(packer, &symbols);
	free(symbols.items);
}

static void add_lines(struct sw_object *object, struct sw_packer *packer)
{
	struct sw_interner files = { 0 };
	sw_rows rows = sw_read_lines(object, &files);

	if (!rows.count) {
		free(rows.items);
		rows = sw_read_go_lines(object, &files);
	}
	sw_pack_lines(packer, &rows, &files);
	free(rows.items);
	sw_interner_deinit(&files);
}

static bool fail(struct sw_translation *result, const char *name, const char *fault)
{
	result->bytes = NULL;
	result->size = 0;
	snprintf(result->error, sizeof(result->error), "%.4096s: %s", name, fault);
	return false;
}

bool sw_translate(const char *name, int fd, const struct sw_translate_options *options,
		  struct sw_translation *result)
{
	struct sw_object object;
	struct sw_packer packer;
	const char *fault = sw_object_open(&object, name, fd, options);

	if (fault)
		return fail(result, name, fault);
	sw_packer_init(&packer, &object);
	fault = add_rules(&object, &packer);
	if (!fault && options->symbols)
		add_symbols(&object, &packer);
	if (!fault && options->lines)
		add_lines(&object, &packer);
	fault = fault ? fault : object.refusal;
	fault = fault ? fault : sw_packer_finish(&packer, result);
	result->derived_bytes = (size_t)object.derived_bytes;
	sw_packer_deinit(&packer);
	sw_object_close(&object);
	*result->error = '\0';
	return !fault || fail(result, name, fault);
}

bool sw_translate_image(const char *name, const void *image, size_t size,
			const struct sw_translate_options *options, struct sw_translation *result)
{
	int fd = sw_memory_file(image, size);
	bool translated;

	if (fd < 0)
		return fail(result, name, strerror(errno));
	translated = sw_translate(name, fd, options, result);
	close(fd);
	return translated;
}

/* On ARM the ELF file lies between NAME_start and NAME_end. */
static struct sw_contents read_between(const struct sw_elf_symbols *symbols,
				       const struct sw_object *kernel,
				       const struct sw_elf_symbol *start, size_t stem)
{
	char *name = sw_asprintf("%.*s_end", (int)stem, start->name);
	struct sw_elf_symbol end;
	bool has_end = sw_elf_find_symbol(symbols, name, &end) && end.address > start->address;

	free(name);
	return sw_elf_read_address(&kernel->file, start->address,
				   has_end ? end.address - start->address : 0);
}

/* On x86 a struct vdso_image starts with the address and the size of an ELF file. */
static struct sw_contents read_vdso(const struct sw_object *kernel, const char *name)
{
	struct sw_elf_symbols symbols = sw_object_symbols(kernel);
	unsigned word = kernel->file.cpu->word_size;
	struct sw_elf_symbol symbol;
	struct sw_contents fields;
	struct sw_cursor cursor;
	const char *suffix = strrchr(name, '_');
	sw_u64 address, size;

	if (!sw_elf_find_symbol(&symbols, name, &symbol))
		return (struct sw_contents){ 0 };
	if (suffix && !strcmp(suffix, "_start"))
		return read_between(&symbols, kernel, &symbol, (size_t)(suffix - name));
	fields = sw_elf_read_address(&kernel->file, symbol.address, 2ULL * word);
	cursor = sw_cursor_over(fields.bytes, fields.size);
	address = sw_cursor_unsigned(&cursor, word);
	size = sw_cursor_unsigned(&cursor, word);
	free(fields.bytes);
	return sw_elf_read_address(&kernel->file, address, size);
}

bool sw_translate_vdso(const char *vmlinux, const char *symbol,
		       const struct sw_translate_options *options, struct sw_translation *result)
{
	struct sw_object kernel;
	const char *fault = sw_object_open(&kernel, vmlinux, -1, options);
	struct sw_contents image;
	bool translated;
	char *name;

	if (fault)
		return fail(result, vmlinux, fault);
	image = read_vdso(&kernel, symbol);
	sw_object_close(&kernel);
	name = sw_asprintf("%s(%s)", vmlinux, symbol);
	translated = image.bytes
			     ? sw_translate_image(name, image.bytes, image.size, options, result)
			     : fail(result, name, "the kernel has no such vDSO");
	free(name);
	free(image.bytes);
	return translated;
}

static void print_warning(void *context, const char *message)
{
	(void)context;
	sw_warn("%s", message);
}

struct sw_translate_options sw_default_translate_options(void)
{
	return (struct sw_translate_options){ .find_debug_file = true, .warn = print_warning };
}
