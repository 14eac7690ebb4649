/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the segments of a loaded object. */
#include "lib/process/image.h"
#include "lib/process/memory.h"

#ifndef PT_GNU_SFRAME
#define PT_GNU_SFRAME 0x6474e554
#endif

struct sw_range sw_image_segment(const struct sw_image *image, sw_addr address, unsigned flags)
{
	for (unsigned i = 0; i < image->header_count; i++) {
		const ElfW(Phdr) *header = &image->headers[i];
		struct sw_range range = { image->bias + header->p_vaddr, header->p_memsz };

		if (header->p_type == PT_LOAD && (header->p_flags & flags) == flags &&
		    sw_range_has(range, address, 1))
			return range;
	}
	return (struct sw_range){ 0 };
}

/* How many bytes may be read from an address on. */
static size_t readable_size(const struct sw_image *image, sw_addr address)
{
	struct sw_range segment = sw_image_segment(image, address, PF_R);

	return segment.size ? (size_t)(segment.start + segment.size - address) : 0;
}

/* The readable part of a segment. */
static struct sw_cursor contents(const struct sw_image *image, const ElfW(Phdr) * header)
{
	sw_addr start = image->bias + header->p_vaddr;
	size_t size = readable_size(image, start);

	return sw_cursor_over(sw_pointer(start), header->p_memsz < size ? header->p_memsz : size);
}

static struct sw_cursor find_contents(const struct sw_image *image, unsigned type)
{
	for (unsigned i = 0; i < image->header_count; i++)
		if (image->headers[i].p_type == type)
			return contents(image, &image->headers[i]);
	return sw_cursor_over(NULL, 0);
}

static struct sw_range find_build_id_note(struct sw_cursor notes, size_t alignment)
{
	const sw_u32 gnu = 'G' | 'N' << 8 | 'U' << 16;

	while (sw_cursor_left(&notes)) {
		sw_u32 name_size = sw_cursor_u32(&notes), size = sw_cursor_u32(&notes);
		sw_u32 type = sw_cursor_u32(&notes);
		struct sw_cursor name = sw_cursor_take(&notes, name_size), id;

		sw_cursor_skip(&notes, -(uintptr_t)notes.next % alignment);
		id = sw_cursor_take(&notes, size);
		if (!id.failed && type == NT_GNU_BUILD_ID && sw_cursor_u32(&name) == gnu)
			return (struct sw_range){ sw_address(id.next), size };
		sw_cursor_skip(&notes, -(uintptr_t)notes.next % alignment);
	}
	return (struct sw_range){ 0 };
}

struct sw_range sw_image_build_id(const struct sw_image *image)
{
	struct sw_range id = { 0 };

	for (unsigned i = 0; i < image->header_count && !id.size; i++)
		if (image->headers[i].p_type == PT_NOTE)
			id = find_build_id_note(contents(image, &image->headers[i]),
						image->headers[i].p_align == 8 ? 8 : 4);
	return id;
}

static void place_eh_frame(const struct sw_image *image, sw_addr start,
			   struct sw_cfi_section *section)
{
	*section = (struct sw_cfi_section){ .cpu = sw_native_cpu(),
					    .bytes = sw_pointer(start),
					    .size = readable_size(image, start),
					    .address = start };
}

/* Does a run of entries start here that describes the program's entry point? */
static bool is_eh_frame(const struct sw_image *image, sw_addr start, sw_addr entry_point,
			struct sw_cfi_section *scratch)
{
	/* After its length: the id of a CIE, version 1 and the augmentation "zR". */
	const sw_addr first_cie = (sw_addr)(1 | 'z' << 8 | 'R' << 16) << 32;
	struct sw_cfi_fde fde;

	if (sw_load_u64(start + 4) != first_cie)
		return false;
	place_eh_frame(image, start, scratch);
	return sw_cfi_find_fde(scratch, NULL, entry_point, &fde);
}

/*
 * `gcc -static` makes no .eh_frame_hdr, and the section headers are not loaded, so search the
 * program's read-only segments, the data first. Returns 1 if there is no .eh_frame.
 */
static sw_addr search_for_eh_frame(const struct sw_image *image, sw_addr entry_point,
				   struct sw_cfi_section *scratch)
{
	for (unsigned i = image->header_count; i--;) {
		const ElfW(Phdr) *header = &image->headers[i];
		struct sw_cursor bytes = contents(image, header);

		if (header->p_type != PT_LOAD || (header->p_flags & PF_W))
			continue;
		for (sw_addr at = (sw_address(bytes.next) + 3) & -4ULL;
		     at + 12 <= sw_address(bytes.end); at += 4)
			if (is_eh_frame(image, at, entry_point, scratch))
				return at;
	}
	return 1;
}

static sw_addr unindexed_eh_frame(const struct sw_image *image, struct sw_cfi_section *scratch)
{
	static sw_aligned_u64 known;
	sw_addr entry_point = sw_auxiliary_value(AT_ENTRY);

	if (SW_HAS_EHABI || !sw_range_has(image->range, entry_point, 1))
		return 0;
	if (!__atomic_load_n(&known, __ATOMIC_RELAXED))
		__atomic_store_n(&known, search_for_eh_frame(image, entry_point, scratch),
				 __ATOMIC_RELAXED);
	return __atomic_load_n(&known, __ATOMIC_RELAXED);
}

/* .ARM.extab has no header of its own, and lies in the same segment as its index. */
static void find_ehabi(const struct sw_image *image, struct sw_ehabi *ehabi)
{
	const struct sw_cursor index = find_contents(image, PT_ARM_EXIDX);
	const struct sw_range segment = sw_image_segment(image, sw_address(index.next), PF_R);

	*ehabi = (struct sw_ehabi){ .index = index.next,
				    .index_size = sw_cursor_left(&index),
				    .index_address = sw_address(index.next),
				    .tables = sw_pointer(segment.start),
				    .tables_size = (sw_size)segment.size,
				    .tables_address = segment.start };
}

void sw_image_find_data(const struct sw_image *image, struct sw_image_data *data)
{
	struct sw_cursor bytes = find_contents(image, PT_GNU_SFRAME);

	sw_sframe_init(&data->sframe, sw_native_cpu(), bytes.next, sw_cursor_left(&bytes),
		       sw_address(bytes.next));
	if (SW_HAS_EHABI)
		find_ehabi(image, &data->ehabi);
	bytes = find_contents(image, PT_GNU_EH_FRAME);
	if (sw_cfi_index_init(&data->index, sw_native_cpu(), bytes.next, sw_cursor_left(&bytes),
			      sw_address(bytes.next)))
		data->index = (struct sw_cfi_index){ .eh_frame_address = unindexed_eh_frame(
							     image, &data->eh_frame) };
	place_eh_frame(image, data->index.eh_frame_address, &data->eh_frame);
}
