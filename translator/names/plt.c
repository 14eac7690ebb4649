/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Names PLT entries: each jumps through a GOT slot, whose relocation names the function. */
#include "formats/cursor.h"
#include "objfile/elf_relocations.h"
#include "translator/names/plt.h"
#include "translator/names/symbols.h"

#include <stdlib.h>
#include <string.h>

#define BND_PREFIX 0xf2
#define JUMP_THROUGH_ADDRESS 0x25ff /* from the next instruction on x86_64, absolute on i386 */
#define JUMP_THROUGH_EBX 0xa3ff

struct slot {
	sw_addr address;
	const char *name;
};

typedef SW_VECTOR(struct slot) slot_list;

static int by_address(const void *left, const void *right)
{
	return SW_COMPARE(((const struct slot *)left)->address,
			  ((const struct slot *)right)->address);
}

/*
 * Whether a relocation puts a function's address in a GOT slot. i386 and x86_64 number them alike.
 */
static bool fills_slot(unsigned machine, sw_u64 type)
{
	if (machine == EM_AARCH64)
		return type == R_AARCH64_JUMP_SLOT;
	if (machine == EM_ARM)
		return type == R_ARM_JUMP_SLOT;
	return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

static slot_list list_slots(const struct sw_elf_file *file)
{
	const struct sw_elf_section *table = sw_elf_section_of_type(file, SHT_DYNSYM);
	struct sw_elf_symbols symbols = sw_elf_symbols(file, table);
	slot_list slots = { 0 };

	for (size_t i = 0; table && i < file->section_count; i++) {
		struct sw_elf_symbol symbol;
		GElf_Rela entry;

		if (file->sections[i].header.sh_link != (size_t)(table - file->sections))
			continue;
		for (size_t j = 0; sw_elf_relocation(&file->sections[i], j, &entry); j++) {
			if (fills_slot(file->header.e_machine, GELF_R_TYPE(entry.r_info)) &&
			    sw_elf_symbol(&symbols, (size_t)GELF_R_SYM(entry.r_info), &symbol) &&
			    *symbol.name)
				*SW_PUSH(slots) = (struct slot){ entry.r_offset, symbol.name };
		}
	}
	SW_SORT(slots, by_address);
	return slots;
}

static bool starts_with_endbr(const struct sw_contents *code, size_t offset)
{
	return code->size - offset >= 4 && !memcmp(code->bytes + offset, "\xf3\x0f\x1e", 3);
}

/* The slot that the entry at `offset` jumps through, or 0. */
static sw_addr slot_of(const struct sw_elf_file *file, const struct sw_contents *code,
		       size_t offset, sw_addr got)
{
	struct sw_cursor entry = sw_cursor_at(code->bytes, code->size,
					      offset + (starts_with_endbr(code, offset) ? 4 : 0));
	unsigned opcode;
	sw_addr operand;

	if (sw_cursor_left(&entry) && *entry.next == BND_PREFIX)
		sw_cursor_skip(&entry, 1);
	opcode = sw_cursor_u16(&entry);
	operand = (sw_addr)sw_cursor_signed(&entry, 4);
	if (entry.failed || (opcode != JUMP_THROUGH_ADDRESS && opcode != JUMP_THROUGH_EBX))
		return 0;
	if (opcode == JUMP_THROUGH_EBX)
		operand += got;
	else if (file->header.e_machine == EM_X86_64)
		operand += code->address + (sw_addr)(entry.next - code->bytes);
	return operand & file->cpu->address_mask;
}

static struct sw_plt_entry entry_at(const struct sw_elf_file *file, const char *section,
				    const struct sw_contents *code, size_t offset, sw_addr got)
{
	if (file->header.e_machine == EM_AARCH64)
		return sw_aarch64_plt_entry(code, offset);
	if (file->header.e_machine == EM_ARM)
		return sw_arm_plt_entry(code, offset);
	return (struct sw_plt_entry){ slot_of(file, code, offset, got),
				      !strcmp(section, ".plt.got") && !starts_with_endbr(code, 0)
					      ? 8
					      : 16 };
}

void sw_find_plt_entries(const struct sw_elf_file *file,
			 void (*found)(void *context, const char *name, sw_addr start, sw_u64 size),
			 void *context)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got" };
	const struct sw_elf_section *got = sw_elf_section(file, ".got.plt");
	slot_list slots;

	got = got ? got : sw_elf_section(file, ".got");
	slots = list_slots(file);
	for (size_t i = 0; slots.count && i < SW_COUNT(sections); i++) {
		struct sw_contents code;
		struct sw_plt_entry entry;

		if (sw_elf_read_section(file, sw_elf_section(file, sections[i]), &code))
			continue;
		for (size_t offset = 0; offset < code.size; offset += entry.size) {
			const struct slot *slot;

			entry = entry_at(file, sections[i], &code, offset, got ? got->address : 0);
			slot = bsearch(&(struct slot){ .address = entry.slot }, slots.items,
				       slots.count, sizeof(*slot), by_address);
			if (slot && entry.size <= code.size - offset)
				found(context, slot->name, code.address + offset, entry.size);
		}
		free(code.bytes);
	}
	free(slots.items);
}
