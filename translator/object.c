/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/object.h"
#include "objfile/bounds.h"
#include "objfile/debug_file.h"
#include "objfile/go_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SPANS 4096 /* what sw_table_init accepts */
#define MAX_WARNINGS 20
/* A module's sections start on multiples of this, never at 0, with a gap after each. */
#define SECTION_ALIGNMENT 0x1000

void sw_object_warn(struct sw_object *object, const char *format, ...)
{
	char cause[SW_MESSAGE_SIZE], *message;
	va_list arguments;

	if (!object->options->warn || object->refusal || object->warnings++ > MAX_WARNINGS)
		return;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	message = sw_asprintf("%s: %s", object->name,
			      object->warnings > MAX_WARNINGS ? "further warnings are left out"
							      : cause);
	object->options->warn(object->options->warn_context, message);
	free(message);
}

bool sw_object_spend(struct sw_object *object, sw_u64 bytes)
{
	object->work += bytes;
	if (object->work > SW_MAX_GROWN_SIZE(object->file.size + object->debug_file.size))
		object->refusal = SW_SHARES_TOO_MUCH;
	return !object->refusal;
}

static void add_span(struct sw_object *object, struct sw_object_span span, sw_u64 size)
{
	span.size = size < UINT32_MAX ? (sw_u32)size : UINT32_MAX;
	if (size && span.address + span.size > span.address)
		*SW_PUSH(object->spans) = span;
}

static void lay_out_sections(struct sw_object *object)
{
	sw_addr next = SECTION_ALIGNMENT;

	for (size_t i = 0; i < object->file.section_count; i++) {
		struct sw_elf_section *section = &object->file.sections[i];
		const GElf_Shdr *header = &section->header;
		struct sw_object_span span = { .address = next,
					       .file_offset = header->sh_offset,
					       .is_executable = header->sh_flags & SHF_EXECINSTR,
					       .section = section };

		if (!(header->sh_flags & SHF_ALLOC))
			continue;
		section->address = next;
		add_span(object, span, header->sh_size);
		next = ((next + (sw_u32)header->sh_size) | (SECTION_ALIGNMENT - 1)) + 1;
	}
}

/*
 * The arm32 kernel links several sets of exception vectors at one address. Only the first counts.
 */
static bool is_overlay(const struct sw_object *object, const GElf_Phdr *segment)
{
	const struct sw_object_span *last =
		object->spans.count ? &object->spans.items[object->spans.count - 1] : NULL;

	return object->kind == SW_OBJECT_KERNEL && last && last->address == segment->p_vaddr &&
	       last->size == segment->p_memsz;
}

static void list_segments(struct sw_object *object)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(object->file.elf, i, &segment); i++) {
		struct sw_object_span span = { .address = segment.p_vaddr,
					       .file_offset = segment.p_offset,
					       .is_executable = segment.p_flags & PF_X };

		if (segment.p_type == PT_LOAD && !is_overlay(object, &segment))
			add_span(object, span, segment.p_memsz);
	}
}

static int by_address(const void *left, const void *right)
{
	const struct sw_object_span *a = left, *b = right;

	return SW_COMPARE(a->address, b->address);
}

static int executable_first(const void *left, const void *right)
{
	const struct sw_object_span *a = left, *b = right;

	return a->is_executable != b->is_executable ? b->is_executable - a->is_executable
						    : by_address(left, right);
}

static const char *find_spans(struct sw_object *object)
{
	if (object->kind == SW_OBJECT_MODULE)
		lay_out_sections(object);
	else
		list_segments(object);
	if (object->spans.count > MAX_SPANS)
		return "it has more than 4096 segments or allocated sections";
	if (!object->spans.count && object->kind != SW_OBJECT_MODULE)
		return "it has no loadable segment";
	SW_SORT(object->spans, by_address);
	for (size_t i = 1; i < object->spans.count; i++) {
		const struct sw_object_span *before = &object->spans.items[i - 1];

		if (before[1].address - before->address < before->size)
			return "its segments overlap";
	}
	SW_SORT(object->spans, executable_first);
	return NULL;
}

/*
 * An executable segment may start with the ELF headers, at address 0. They must not count as code,
 * because linkers point the FDEs of discarded functions there.
 */
static sw_addr first_instruction(const struct sw_elf_file *file, const struct sw_object_span *span)
{
	sw_u64 first = span->size;

	for (size_t i = 0; i < file->section_count; i++) {
		const struct sw_elf_section *section = &file->sections[i];

		if ((section->header.sh_flags & SHF_EXECINSTR) &&
		    section->address - span->address < first)
			first = section->address - span->address;
	}
	return span->address + (first < span->size ? first : (sw_u64)!span->address);
}

static void find_code(struct sw_object *object)
{
	for (size_t i = 0; i < object->spans.count && object->spans.items[i].is_executable; i++) {
		const struct sw_object_span *span = &object->spans.items[i];
		sw_addr start =
			span->section ? span->address : first_instruction(&object->file, span);

		*SW_PUSH(object->code) =
			(struct sw_code_range){ start, span->address + span->size };
	}
}

sw_addr sw_object_code_end(const struct sw_object *object, sw_addr address)
{
	size_t low = 0, high = object->code.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct sw_code_range *range = &object->code.items[middle];

		if (address < range->start)
			high = middle;
		else if (address >= range->end)
			low = middle + 1;
		else
			return range->end;
	}
	return 0;
}

static enum sw_object_kind kind_of(const struct sw_elf_file *file)
{
	if (file->header.e_type == ET_REL)
		return SW_OBJECT_MODULE;
	if (sw_elf_section(file, ".init.text") && sw_elf_section(file, "__ex_table"))
		return SW_OBJECT_KERNEL;
	return SW_OBJECT_USER;
}

static void warn_of_skipped(void *object, const char *path, const char *fault)
{
	sw_object_warn(object, "the debug file %s is skipped: %s", path, fault);
}

static void find_debug_file(struct sw_object *object)
{
	struct sw_debug_request request = { &object->file, object->name,
					    object->options->debug_path, warn_of_skipped, object };

	free(sw_find_debug_file(&request, &object->debug_file));
}

static void warn_if_debug_file(struct sw_object *object)
{
	for (size_t i = 0; i < object->file.section_count; i++)
		if (object->file.sections[i].header.sh_type == SHT_NOBITS &&
		    !strcmp(object->file.sections[i].name, ".eh_frame"))
			sw_object_warn(
				object,
				"it is a debug file, without its object's .eh_frame; name the object itself");
}

const char *sw_object_open(struct sw_object *object, const char *name, int fd,
			   const struct sw_translate_options *options)
{
	const char *fault;

	*object = (struct sw_object){ .name = name, .options = options };
	/* Without O_NONBLOCK, opening a pipe would wait for a writer. */
	fd = fd < 0 ? open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
		    : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	fault = fd < 0 ? strerror(errno) : sw_elf_open(&object->file, fd);
	if (fault)
		return fault;
	object->kind = kind_of(&object->file);
	fault = find_spans(object);
	if (fault) {
		sw_object_close(object);
		return fault;
	}
	find_code(object);
	sw_find_go_table(object->file.elf, &object->go);
	warn_if_debug_file(object);
	if (options->find_debug_file)
		find_debug_file(object);
	return NULL;
}

void sw_object_close(struct sw_object *object)
{
	sw_elf_close(&object->file);
	sw_elf_close(&object->debug_file);
	free(object->spans.items);
	free(object->code.items);
	free(object->fdes.items);
}

const struct sw_elf_file *sw_object_file_with(const struct sw_object *object, const char *section)
{
	return sw_elf_section(&object->file, section) ? &object->file : &object->debug_file;
}

struct sw_elf_symbols sw_object_symbols(const struct sw_object *object)
{
	const struct sw_elf_file *file = &object->file, *debug = &object->debug_file;
	struct sw_elf_symbols own = sw_elf_symbols(file, sw_elf_section_of_type(file, SHT_SYMTAB));
	struct sw_elf_symbols separate =
		sw_elf_symbols(debug, sw_elf_section_of_type(debug, SHT_SYMTAB));

	return separate.count > own.count ? separate : own;
}

struct sw_contents sw_object_read(struct sw_object *object, const char *section)
{
	const struct sw_elf_file *file = sw_object_file_with(object, section);
	struct sw_contents contents;
	const char *fault = sw_elf_read_section(file, sw_elf_section(file, section), &contents);

	if (fault)
		sw_object_warn(object, "%s is skipped: %s", section, fault);
	return contents;
}

/* libdwfl asks again, with another link, for the file that dwz shares. Nothing here needs that. */
static int give_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	const struct sw_elf_file *debug = *user;

	(void)module, (void)name, (void)base, (void)path, (void)link, (void)checksum, (void)found;
	*user = NULL;
	return debug && debug->elf ? fcntl(debug->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

Dwfl_Module *sw_object_report(struct sw_object *object, Dwfl **session)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = give_debug_file,
						  .section_address = dwfl_offline_section_address };
	int fd = fcntl(object->file.fd, F_DUPFD_CLOEXEC, 0);
	Dwfl_Module *module = NULL;
	void **user;

	*session = dwfl_begin(&callbacks);
	if (*session && fd >= 0)
		module = dwfl_report_elf(*session, object->name, object->name, fd, 0, true);
	if (!module) {
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	dwfl_report_end(*session, NULL, NULL);
	dwfl_module_info(module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
	*user = &object->debug_file;
	return module;
}
