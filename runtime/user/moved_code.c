/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "moved_code.h"

#include "../peek.h"
#include "files.h"
#include "page_cache.h"
#include "vma.h"

#define SW_COMPARED_CODE 64
/* Beyond the end of any file, and too large for a stack id, which then stores the address. */
#define SW_UNKNOWN_FILE_OFFSET BIT_ULL(48)

static const struct sw_table *sw_table_of(const struct sw_file *file)
{
	const struct sw_object *object = file ? smp_load_acquire(&file->object) : NULL;

	return object ? &object->table : NULL;
}

/* The file's pages are no longer mapped, and so may have left the cache. Then we cannot tell. */
static bool sw_differs_from_file(unsigned long address, const struct file *mapped, u64 offset)
{
	char in_memory[SW_COMPARED_CODE], in_file[SW_COMPARED_CODE];
	const unsigned back = address % SW_COMPARED_CODE;
	struct address_space *space;

	return SW_PEEK(&space, mapped->f_mapping) &&
	       sw_read_page_cache(space, offset - back, in_file, sizeof(in_file)) &&
	       !copy_from_user_nofault(in_memory, SW_POINTER(address - back), sizeof(in_memory)) &&
	       memcmp(in_memory, in_file, sizeof(in_file)) != 0;
}

/* `bias` is what the loader has added to the table's addresses. */
static void sw_take_as_file(unsigned long address, struct sw_mapping *mapping,
			    const struct file *mapped, struct sw_file *file, unsigned long bias)
{
	const struct sw_table *table = sw_table_of(file);

	for (unsigned i = 0; i < sw_table_count(table, SW_PART_SPANS); i++) {
		const struct sw_span *span = &table->spans[i];
		const sw_addr loaded = (unsigned long)(span->address + bias);
		const sw_addr start = max(loaded, mapping->loaded.start);
		const sw_addr end =
			min(loaded + span->size, mapping->loaded.start + mapping->loaded.size);

		if (!(span->flags & SW_SPAN_EXECUTABLE) || address < start || address >= end ||
		    sw_differs_from_file(address, mapped, span->file_offset + address - loaded))
			continue;
		mapping->loaded = (struct sw_range){ start, end - start };
		mapping->file_offset = span->file_offset + start - loaded;
		mapping->mapped = mapped;
		mapping->file = file;
		return;
	}
}

static void sw_identify_programs_code(unsigned long address, struct sw_mapping *mapping)
{
	const struct file *program = rcu_access_pointer(current->mm->exe_file);
	struct sw_file *file = program ? sw_file_for(program, current) : NULL;
	const struct sw_table *table = sw_table_of(file);
	const struct sw_span *first = table ? sw_table_code_span(table, 0, U64_MAX) : NULL;

	if (first) {
		sw_take_as_file(address, mapping, program, file,
				current->mm->start_code - first->address);
	} else if (file && !table) {
		/* Only the table knows the true offset, so the frame can get no name later. */
		mapping->file = file;
		mapping->file_offset = SW_UNKNOWN_FILE_OFFSET;
	}
}

static void sw_identify_librarys_code(unsigned long address, struct sw_mapping *mapping)
{
	struct sw_vma_patience patience = SW_SHORT_PATIENCE;
	const struct sw_table *table;
	struct sw_file *file;
	struct sw_vma below;
	u64 offset;

	/* A library ends with its data, so whatever follows that is not its code. */
	if (!sw_find_vma(mapping->loaded.start - 1, &below, &patience) || !below.file ||
	    (below.flags & VM_WRITE))
		return;
	file = sw_known_file(below.file);
	table = sw_table_of(file);
	offset = (u64)below.page_offset << PAGE_SHIFT;
	for (unsigned i = 0; table && i < sw_table_count(table, SW_PART_SPANS); i++) {
		const struct sw_span *span = &table->spans[i];

		if (!(span->flags & SW_SPAN_EXECUTABLE) == !(below.flags & VM_EXEC) &&
		    offset >= ALIGN_DOWN(span->file_offset, PAGE_SIZE) &&
		    offset < span->file_offset + span->size) {
			sw_take_as_file(address, mapping, below.file, file,
					below.start - (span->address + offset - span->file_offset));
			return;
		}
	}
}

static void sw_identify_moved_code(unsigned long address, struct sw_mapping *mapping)
{
	if (address >= current->mm->start_code && address < current->mm->end_code)
		sw_identify_programs_code(address, mapping);
	else
		sw_identify_librarys_code(address, mapping);
}
