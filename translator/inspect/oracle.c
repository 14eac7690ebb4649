/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/inspect/oracle.h"

#include <stdlib.h>
#include <string.h>

static Elf_Scn *replace_header(Elf *elf, const struct sw_elf_section *section, GElf_Shdr header)
{
	Elf_Scn *handle = elf_getscn(elf, elf_ndxscn(section->handle));

	return gelf_update_shdr(handle, &header) ? handle : NULL;
}

/* libdwfl applies no pc-relative relocation, so libdw gets the translator's relocated bytes. */
static void relocate_eh_frame(Elf *elf, struct sw_object *object)
{
	const struct sw_elf_section *section = sw_elf_section(&object->file, ".eh_frame");
	struct sw_contents contents = sw_object_read(object, ".eh_frame");

	if (section && contents.bytes) {
		GElf_Shdr header = section->header;
		const Elf_Data *data;

		header.sh_addr = contents.address;
		data = elf_rawdata(replace_header(elf, section, header), NULL);
		if (data && data->d_size == contents.size)
			memcpy(data->d_buf, contents.bytes, contents.size);
	}
	free(contents.bytes);
}

/* Works on a copy of the file in memory. */
static void open_eh_frame(struct sw_oracle *oracle, struct sw_object *object)
{
	const struct sw_elf_file *file = &object->file;
	const struct sw_elf_section *frames = sw_elf_section(file, ".eh_frame");

	oracle->elf = elf_begin(file->fd, ELF_C_READ, NULL);
	/*
	 * Hides the index, in which lld can list an empty FDE in place of the real one, and any
	 * second .eh_frame, such as the empty one in clang's crtbegin.o.
	 */
	for (size_t i = 0; frames && i < file->section_count; i++)
		if (&file->sections[i] != frames &&
		    !strncmp(file->sections[i].name, ".eh_frame", 9))
			replace_header(oracle->elf, &file->sections[i], (GElf_Shdr){ 0 });
	if (object->kind == SW_OBJECT_MODULE)
		relocate_eh_frame(oracle->elf, object);
	oracle->eh_frame = dwarf_getcfi_elf(oracle->elf);
}

const char *sw_oracle_init(struct sw_oracle *oracle, struct sw_object *object)
{
	*oracle = (struct sw_oracle){ 0 };
	/* Check for the section first: libdw would decompress all the DWARF to find it missing. */
	if (sw_elf_section(sw_object_file_with(object, ".debug_frame"), ".debug_frame")) {
		oracle->module = sw_object_report(object, &oracle->session);
		oracle->debug_frame = dwfl_module_dwarf_cfi(oracle->module, &oracle->debug_bias);
		if (!oracle->debug_frame) {
			dwfl_end(oracle->session);
			return dwfl_errmsg(-1);
		}
	}
	open_eh_frame(oracle, object);
	return NULL;
}

void sw_oracle_deinit(struct sw_oracle *oracle)
{
	dwarf_cfi_end(oracle->eh_frame);
	elf_end(oracle->elf);
	dwfl_end(oracle->session);
}

/* libdwfl lays a module's sections out in its own way. */
void sw_oracle_enter(struct sw_oracle *oracle, const struct sw_object_span *span)
{
	GElf_Addr bias = 0;
	Elf *elf = dwfl_module_getelf(oracle->module, &bias);
	GElf_Shdr header;

	oracle->debug_shift = bias - oracle->debug_bias;
	if (span->section &&
	    gelf_getshdr(elf_getscn(elf, elf_ndxscn(span->section->handle)), &header))
		oracle->debug_shift += header.sh_addr - span->address;
}

/* libdw keeps its error codes private, and getting a code's text is slow. */
static bool is_no_match(int error)
{
	static int no_match;

	if (error && error != no_match && !strcmp(dwarf_errmsg(error), "no matching address range"))
		no_match = error;
	return error == no_match;
}

static Dwarf_Frame *ask(Dwarf_CFI *cfi, sw_addr address, sw_u64 *extent, bool *is_unread)
{
	Dwarf_Frame *frame;
	Dwarf_Addr end;
	Dwarf_Op *ops;
	size_t count;

	if (!cfi)
		return NULL;
	if (dwarf_cfi_addrframe(cfi, address, &frame) != 0) {
		*is_unread |= !is_no_match(dwarf_errno());
		return NULL;
	}
	dwarf_frame_info(frame, NULL, &end, NULL);
	if (end > address)
		*extent = end - address;
	/* libdw refuses def_cfa_register after an expression, which libgcc accepts. */
	if (dwarf_frame_cfa(frame, &ops, &count) == 0)
		return frame;
	*is_unread = true;
	free(frame);
	return NULL;
}

Dwarf_Frame *sw_oracle_frame(const struct sw_oracle *oracle, sw_addr address, sw_u64 *extent,
			     bool *is_unread)
{
	Dwarf_Frame *frame;

	*is_unread = false;
	*extent = 1;
	frame = ask(oracle->eh_frame, address, extent, is_unread);
	if (frame || *is_unread)
		return frame;
	return ask(oracle->debug_frame, address + oracle->debug_shift, extent, is_unread);
}
