/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/inspect/oracle.h"

#include "formats/cfi.h"
#include "translator/discarded.h"

#include <dwarf.h>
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

/* Of the start and the size of an FDE, or 0 if that varies. */
static size_t field_size(const struct sw_cfi_cie *cie)
{
	static const sw_u8 sizes[8] = {
		[DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8
	};
	unsigned form = cie->pointer_encoding & 7;

	return form == DW_EH_PE_absptr ? cie->address_size : sizes[form];
}

/*
 * libdw believes the FDE of a discarded function, if it is long enough to reach from address 0 to
 * live code. So each gets the size 0, in libdw's own copy of the section.
 */
static void empty_discarded_fdes(Elf *elf, const char *name, const struct sw_object *object)
{
	struct sw_contents contents = sw_libelf_section(elf, name);
	const struct sw_cfi_section section = { .cpu = object->file.cpu,
						.bytes = contents.bytes,
						.size = contents.size,
						.address = contents.address,
						.is_debug_frame = !strcmp(name, ".debug_frame"),
						.size_is_exact = true };
	Elf_Data data = { .d_buf = contents.bytes, .d_size = contents.size };
	struct sw_discard_filter filter = { .object = object };
	struct sw_cfi_fde fde;

	if (object->kind == SW_OBJECT_MODULE)
		return;
	for (size_t offset = 0; sw_cfi_next_fde(&section, &offset, &fde);) {
		Dwarf_CFI_Entry entry;
		Dwarf_Off next;
		size_t size;

		if (fde.fault || !sw_is_discarded_fde(&filter, fde.start, fde.size) ||
		    dwarf_next_cfi(object->file.header.e_ident, &data, !section.is_debug_frame,
				   fde.offset, &next, &entry) != 0 ||
		    dwarf_cfi_cie_p(&entry))
			continue;
		size = field_size(&fde.cie);
		if ((size_t)(entry.fde.end - entry.fde.start) >= 2 * size)
			memset(contents.bytes + (entry.fde.start - contents.bytes) + size, 0, size);
	}
	sw_discard_filter_deinit(&filter);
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
	empty_discarded_fdes(oracle->elf, ".eh_frame", object);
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
		empty_discarded_fdes(
			dwarf_getelf(dwfl_module_getdwarf(oracle->module, &oracle->debug_bias)),
			".debug_frame", object);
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
