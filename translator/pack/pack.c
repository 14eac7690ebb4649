/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pack/pack.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ALIGNMENT 8

static void identify(const struct sw_elf_file *file, struct sw_table_header *header)
{
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
	sw_u64 hash = SW_CONTENT_HASH_SEED;
	char piece[16384];

	if (size <= 0 || size > SW_MAX_ID_SIZE) {
		for (off_t done = 0; (size = pread(file->fd, piece, sizeof(piece), done)) > 0;
		     done += size)
			hash = sw_content_hash(hash, piece, (size_t)size);
		header->id_kind = SW_ID_CONTENT_HASH;
		id = &hash;
		size = sizeof(hash);
	}
	header->id_size = (sw_u8)size;
	memcpy(header->id, id, (size_t)size);
}

/* Each is known by a symbol that it exports, and so keeps when it is stripped. */
static void mark_jit_runtime(const struct sw_object *object, struct sw_packer *packer)
{
	const struct sw_elf_symbols exported =
		sw_elf_symbols(&object->file, sw_elf_section_of_type(&object->file, SHT_DYNSYM));
	struct sw_elf_symbol symbol;

	if (sw_elf_find_symbol(&exported, "_ZN2v82V810GetVersionEv", &symbol)) {
		packer->header.flags |= SW_TABLE_IS_V8;
	} else if (sw_elf_find_symbol(&exported, "gHotSpotVMStructs", &symbol)) {
		packer->header.flags |= SW_TABLE_IS_HOTSPOT;
		sw_anchor_at(object, "PreserveFramePointer", &packer->strings, packer->spans);
	}
}

void sw_packer_init(struct sw_packer *packer, struct sw_object *object)
{
	*packer = (struct sw_packer){
		.header = { .magic = SW_TABLE_MAGIC,
			    .version = SW_TABLE_VERSION,
			    .elf_machine = object->file.header.e_machine,
			    .object_kind = (sw_u8)object->kind },
		.spans = sw_calloc(object->spans.count, sizeof(*packer->spans)),
		.span_count = object->spans.count,
	};
	identify(&object->file, &packer->header);
	if (object->debug_file.elf || sw_elf_section(&object->file, ".debug_line"))
		packer->header.flags = SW_TABLE_HAS_DEBUG_DATA;
	sw_string_offset(&packer->strings, "");
	for (size_t i = 0; i < object->spans.count; i++) {
		const struct sw_object_span *span = &object->spans.items[i];
		const char *name = span->section ? span->section->name : "";

		if (!sw_object_spend(object, strlen(name)))
			break;
		packer->spans[i] = (struct sw_span){
			.address = span->address,
			.file_offset = span->file_offset,
			.size = span->size,
			.flags = span->is_executable ? SW_SPAN_EXECUTABLE : 0,
			.name = sw_string_offset(&packer->strings, name),
		};
	}
	sw_find_anchors(object, &packer->strings, packer->spans);
	mark_jit_runtime(object, packer);
}

void sw_packer_deinit(struct sw_packer *packer)
{
	for (unsigned part = 0; part < SW_PARTS; part++)
		free(packer->parts[part].items);
	free(packer->spans);
	sw_interner_deinit(&packer->strings);
}

sw_u32 sw_packed_count(const struct sw_packer *packer, enum sw_part part)
{
	return (sw_u32)(packer->parts[part].count / sw_table_element_size(part));
}

void sw_pack(struct sw_packer *packer, enum sw_part part, const void *elements, size_t count)
{
	size_t size = count * sw_table_element_size(part);

	if (size)
		memcpy(SW_EXTEND(packer->parts[part], size), elements, size);
}

void sw_pack_interned(struct sw_packer *packer, enum sw_part part, const struct sw_interner *all)
{
	for (size_t i = 0; i < all->count; i++)
		sw_pack(packer, part, all->items[i].bytes,
			all->items[i].size / sw_table_element_size(part));
}

static bool is_unknown(const struct sw_row *row)
{
	return !row->value && !row->line;
}

struct sw_slice sw_slice_of(const sw_rows *rows, const struct sw_span *span)
{
	size_t first = sw_rows_through(rows, span->address);
	size_t end = sw_rows_through(rows, span->address + span->size - 1);

	if (first && !is_unknown(&rows->items[first - 1]))
		first--;
	if (first == end)
		return (struct sw_slice){ .span = span };
	if (!is_unknown(&rows->items[end - 1]))
		end++;
	return (struct sw_slice){ span, rows->items + first, end - first };
}

static size_t aligned(size_t size)
{
	return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

const char *sw_packer_finish(struct sw_packer *packer, struct sw_translation *result)
{
	struct sw_table_header *header = &packer->header;
	sw_u64 size = aligned(sizeof(*header));
	struct sw_table table;
	const char *fault;
	char *bytes;

	sw_pack(packer, SW_PART_SPANS, packer->spans, packer->span_count);
	sw_pack_interned(packer, SW_PART_STRINGS, &packer->strings);
	for (unsigned part = 0; part < SW_PARTS; part++) {
		header->parts[part] =
			(struct sw_extent){ (sw_u32)size, sw_packed_count(packer, part) };
		size += aligned(packer->parts[part].count);
	}
	if (size > UINT32_MAX)
		return "its table would be larger than 4 GiB";
	header->size = (sw_u32)size;
	bytes = sw_calloc(header->size, 1);
	memcpy(bytes, header, sizeof(*header));
	for (unsigned part = 0; part < SW_PARTS; part++)
		if (packer->parts[part].count)
			memcpy(bytes + header->parts[part].first, packer->parts[part].items,
			       packer->parts[part].count);
	fault = sw_table_init(&table, bytes, header->size);
	if (fault) {
		free(bytes);
		return fault;
	}
	result->bytes = bytes;
	result->size = header->size;
	return NULL;
}
