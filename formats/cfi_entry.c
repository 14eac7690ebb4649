/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Parses and finds the entries of a CFI section: CIEs, FDEs and the index over them. */
#include "cfi_private.h"

/* Bounds the time to parse a CIE, which every FDE repeats. A sound one has no letter twice. */
#define SW_CFI_MAX_AUGMENTATION 16

enum sw_pointer_encoding {
	SW_PE_ABSPTR = 0x00,
	SW_PE_ULEB128 = 0x01,
	SW_PE_UDATA2 = 0x02,
	SW_PE_UDATA8 = 0x04,
	SW_PE_WIDTH = 0x07,
	SW_PE_SIGNED = 0x08,
	SW_PE_SDATA4 = 0x0b,
	SW_PE_FORMAT = 0x0f,
	SW_PE_PCREL = 0x10,
	SW_PE_TEXTREL = 0x20,
	SW_PE_DATAREL = 0x30,
	SW_PE_ALIGNED = 0x50,
	SW_PE_BASE = 0x70,
	SW_PE_OMIT = 0xff
};

/* 0 if the size varies or the encoding is unknown. */
static unsigned sw_encoded_size(unsigned encoding, unsigned address_size)
{
	unsigned width = encoding & SW_PE_WIDTH;

	if (width == SW_PE_ABSPTR)
		return address_size;
	return width >= SW_PE_UDATA2 && width <= SW_PE_UDATA8 ? 1U << (width - 1) : 0;
}

static sw_u64 sw_read_encoded_number(struct sw_cursor *cursor, unsigned encoding,
				     unsigned address_size)
{
	unsigned size = sw_encoded_size(encoding, address_size);

	if (SW_LIKELY((encoding & SW_PE_FORMAT) == SW_PE_SDATA4))
		return (sw_u64)sw_cursor_signed(cursor, 4);
	if ((encoding & SW_PE_WIDTH) == SW_PE_ULEB128)
		return sw_cursor_leb128(cursor, encoding & SW_PE_SIGNED);
	if (!size) {
		sw_cursor_fail(cursor);
		return 0;
	}
	return encoding & SW_PE_SIGNED ? (sw_u64)sw_cursor_signed(cursor, size)
				       : sw_cursor_unsigned(cursor, size);
}

static sw_addr sw_read_pointer(const struct sw_cfi_section *section, struct sw_cursor *cursor,
			       unsigned encoding, unsigned address_size)
{
	sw_addr here = section->address + (sw_addr)(cursor->next - section->bytes), base = 0;
	unsigned relation = encoding & ~(unsigned)SW_PE_FORMAT;

	if (relation == SW_PE_PCREL)
		base = here;
	else if (relation == SW_PE_TEXTREL && section->text_base)
		base = section->text_base;
	else if (relation == SW_PE_DATAREL && section->data_base)
		base = section->data_base;
	else if (relation == SW_PE_ALIGNED)
		sw_cursor_skip(cursor, -here & (address_size - 1));
	else if (relation) /* indirect, or from a base that a code address cannot have */
		sw_cursor_fail(cursor);
	return (base + sw_read_encoded_number(cursor, encoding, address_size)) &
	       section->cpu->address_mask;
}

SW_API sw_addr sw_cfi_read_address(const struct sw_cfi_section *section,
				   const struct sw_cfi_cie *cie, struct sw_cursor *cursor)
{
	sw_cursor_skip(cursor, cie->segment_size);
	return sw_read_pointer(section, cursor, cie->pointer_encoding, cie->address_size);
}

/* Reads the field after an entry's length. In an FDE, that gives the offset of its CIE. */
static sw_bool sw_entry_is_cie(const struct sw_cfi_section *section, struct sw_cursor *entry,
			       unsigned offset_size, sw_u64 *cie_offset)
{
	sw_u64 here = (sw_u64)(entry->next - section->bytes);
	sw_s64 id = sw_cursor_signed(entry, offset_size);

	if (section->is_debug_frame) {
		*cie_offset = offset_size == 4 ? (sw_u32)id : (sw_u64)id;
		return id == -1;
	}
	*cie_offset = here - (sw_u64)id;
	return !id && !entry->failed;
}

static sw_bool sw_read_augmentation(const struct sw_cfi_section *section, const char *letters,
				    struct sw_cursor *entry, struct sw_cfi_cie *cie)
{
	struct sw_cursor data = sw_cursor_over(entry->next, 0);

	cie->has_augmentation_data = *letters == 'z';
	if (cie->has_augmentation_data) {
		sw_u64 size = sw_cursor_uleb(entry);

		data = sw_cursor_take(entry, size);
		letters++;
	}
	for (; *letters; letters++) {
		unsigned encoding;

		switch (*letters) {
		case 'R':
			cie->pointer_encoding = sw_cursor_u8(&data);
			break;
		case 'P': /* the personality routine, which only has to be passed over */
			encoding = sw_cursor_u8(&data);
			if (encoding == SW_PE_OMIT)
				break;
			if ((encoding & SW_PE_BASE) != SW_PE_ALIGNED)
				encoding &= SW_PE_FORMAT;
			sw_read_pointer(section, &data, encoding & (SW_PE_BASE | SW_PE_FORMAT),
					cie->address_size);
			break;
		case 'L':
			sw_cursor_u8(&data);
			break;
		case 'S':
			cie->is_signal_frame = 1;
			break;
		case 'B': /* aarch64: the second signing key */
		case 'G': /* aarch64: a tagged stack */
			break;
		default:
			return 0;
		}
	}
	return !data.failed;
}

static const char *sw_read_cie(const struct sw_cfi_section *section, sw_u64 offset,
			       struct sw_cfi_cie *cie)
{
	struct sw_cursor entry = sw_cursor_at(section->bytes, section->size, offset);
	unsigned offset_size, version;
	sw_u64 code_alignment, column;
	sw_s64 data_alignment;
	const char *augmentation;

	entry = sw_cursor_dwarf_unit(&entry, &offset_size);
	if (!sw_entry_is_cie(section, &entry, offset_size, &offset))
		return "its CIE pointer leads to no CIE";
	version = sw_cursor_u8(&entry);
	if (version != 1 && version != 3 && version != 4)
		return "its CIE has an unknown version";
	*cie = (struct sw_cfi_cie){ .address_size = section->cpu->word_size };
	augmentation = (const char *)entry.next;
	for (unsigned length = 0; sw_cursor_u8(&entry); length++)
		if (length == SW_CFI_MAX_AUGMENTATION)
			sw_cursor_fail(&entry);
	if (entry.failed)
		return "its CIE is damaged";
	if (augmentation[0] == 'e' && augmentation[1] == 'h') { /* GCC 2 */
		sw_cursor_skip(&entry, cie->address_size);
		augmentation += 2;
	}
	if (version == 4) {
		cie->address_size = sw_cursor_u8(&entry);
		cie->segment_size = sw_cursor_u8(&entry);
	}
	code_alignment = sw_cursor_uleb(&entry);
	data_alignment = sw_cursor_sleb(&entry);
	column = version == 1 ? sw_cursor_u8(&entry) : sw_cursor_uleb(&entry);
	if (entry.failed || code_alignment >> 32 || !sw_fits_s32(data_alignment) || column >> 16 ||
	    (cie->address_size != 4 && cie->address_size != 8) ||
	    (sw_u64)sw_cursor_left(&entry) >> 32)
		return "its CIE is damaged";
	if (!sw_read_augmentation(section, augmentation, &entry, cie))
		return "its CIE has an unknown or damaged augmentation";
	cie->code_alignment = (sw_u32)code_alignment;
	cie->data_alignment = (sw_s32)data_alignment;
	cie->return_column = (sw_u16)column;
	cie->program = entry.next;
	cie->program_size = (sw_u32)sw_cursor_left(&entry);
	return SW_NULL;
}

static const char *sw_read_fde(const struct sw_cfi_section *section, struct sw_cursor *entry,
			       struct sw_cfi_fde *fde)
{
	fde->start = sw_cfi_read_address(section, &fde->cie, entry);
	fde->size = sw_read_encoded_number(entry, fde->cie.pointer_encoding, fde->cie.address_size);
	if (fde->cie.has_augmentation_data) {
		sw_u64 size = sw_cursor_uleb(entry);

		sw_cursor_skip(entry, size);
	}
	fde->program = entry->next;
	fde->program_size = sw_cursor_left(entry);
	return entry->failed ? "its header is cut short or has an unusable encoding" : SW_NULL;
}

SW_API sw_bool sw_cfi_next_fde(const struct sw_cfi_section *section, sw_size *offset,
			       struct sw_cfi_fde *fde)
{
	while (*offset < section->size) {
		struct sw_cursor rest = sw_cursor_at(section->bytes, section->size, *offset);
		unsigned offset_size;
		struct sw_cursor entry = sw_cursor_dwarf_unit(&rest, &offset_size);
		sw_u64 cie_offset;

		fde->offset = *offset;
		*offset = (sw_size)(rest.next - section->bytes);
		if (entry.failed) {
			fde->fault = "its length runs past the end of the section";
			return 1;
		}
		if (!sw_cursor_left(&entry) && !section->size_is_exact)
			break;
		if (!sw_cursor_left(&entry) ||
		    sw_entry_is_cie(section, &entry, offset_size, &cie_offset))
			continue;
		fde->fault = sw_read_cie(section, cie_offset, &fde->cie);
		if (!fde->fault)
			fde->fault = sw_read_fde(section, &entry, fde);
		return 1;
	}
	return 0;
}

SW_API const char *sw_cfi_index_init(struct sw_cfi_index *index, const struct sw_cpu *cpu,
				     const void *bytes, sw_size size, sw_addr address)
{
	struct sw_cfi_section header = {
		.cpu = cpu, .bytes = bytes, .size = size, .address = address, .data_base = address
	};
	struct sw_cursor cursor = sw_cursor_over(bytes, size);
	unsigned version = sw_cursor_u8(&cursor), frame_encoding = sw_cursor_u8(&cursor);
	unsigned count_encoding = sw_cursor_u8(&cursor);
	sw_u64 count;

	*index = (struct sw_cfi_index){ .address = address, .bytes = bytes };
	index->encoding = sw_cursor_u8(&cursor);
	index->field_size = (sw_u8)sw_encoded_size(index->encoding, cpu->word_size);
	index->eh_frame_address = sw_read_pointer(&header, &cursor, frame_encoding, cpu->word_size);
	if (cursor.failed || version != 1)
		return ".eh_frame_hdr is damaged or of an unknown version";
	/*
	 * Linkers write only tables of fixed-size entries. With any other, look-ups scan the
	 * section.
	 */
	if (count_encoding == SW_PE_OMIT || !index->field_size ||
	    (index->encoding & ~SW_PE_FORMAT) != SW_PE_DATAREL)
		return SW_NULL;
	count = sw_read_pointer(&header, &cursor, count_encoding, cpu->word_size);
	index->table_offset = (sw_u32)(cursor.next - index->bytes);
	if (count >> 32 || !sw_cursor_skip(&cursor, count * 2 * index->field_size))
		return ".eh_frame_hdr is cut short";
	index->count = (sw_u32)count;
	return SW_NULL;
}

/* An entry's field 0 is the address of a function, and field 1 that of its FDE. */
SW_INLINE sw_addr sw_index_field(const struct sw_cpu *cpu, const struct sw_cfi_index *index,
				 sw_u32 entry, unsigned field)
{
	sw_size offset = index->table_offset + (2 * (sw_size)entry + field) * index->field_size;
	struct sw_cursor cursor = sw_cursor_over(index->bytes + offset, index->field_size);

	return (index->address + sw_read_encoded_number(&cursor, index->encoding, cpu->word_size)) &
	       cpu->address_mask;
}

SW_INLINE sw_bool sw_fde_covers(const struct sw_cfi_fde *fde, sw_addr pc)
{
	return !fde->fault && pc >= fde->start && pc - fde->start < fde->size;
}

static sw_bool sw_scan_for_fde(const struct sw_cfi_section *section, sw_addr pc,
			       struct sw_cfi_fde *fde)
{
	/* Linkers leave the FDEs of discarded functions at address 0. */
	for (sw_size offset = 0; sw_cfi_next_fde(section, &offset, fde);)
		if (sw_fde_covers(fde, pc) && fde->start)
			return 1;
	return 0;
}

SW_API sw_bool sw_cfi_find_fde(const struct sw_cfi_section *section,
			       const struct sw_cfi_index *index, sw_addr pc, struct sw_cfi_fde *fde)
{
	sw_u32 low = 0, high = index ? index->count : 0;
	sw_addr distance;
	sw_size offset;

	if (!high)
		return sw_scan_for_fde(section, pc, fde);
	while (low < high) {
		sw_u32 middle = low + (high - low) / 2;

		if (sw_index_field(section->cpu, index, middle, 0) <= pc)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return 0;
	distance = sw_index_field(section->cpu, index, low - 1, 1) - section->address;
	offset = (sw_size)distance;
	if (distance >= section->size || !sw_cfi_next_fde(section, &offset, fde) || fde->fault)
		return 0;
	if (fde->size)
		return sw_fde_covers(fde, pc);
	/*
	 * An empty FDE can share its address with a real one, and lld then indexes only the empty
	 * one. The real one usually comes next in the section.
	 */
	return (sw_cfi_next_fde(section, &offset, fde) && sw_fde_covers(fde, pc) && fde->start) ||
	       sw_scan_for_fde(section, pc, fde);
}
