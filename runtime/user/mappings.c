/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "mappings.h"

#include "../compat/uprobe_trampolines.h"
#include "../late/queue.h"
#include "files.h"
#include "moved_code.h"
#include "vma.h"

/* In a key of the line cache, the file's number is above so many bits of offset. */
#define SW_OFFSET_BITS 40

static bool sw_has_user_side(void)
{
	/* A kernel thread may borrow an address space, but has no user stack in it. */
	return current->mm && !(current->flags & (PF_KTHREAD | PF_IO_WORKER));
}

static const struct sw_span *sw_data_span(const struct sw_table *table, u64 file_offset)
{
	for (unsigned i = 0; i < sw_table_count(table, SW_PART_SPANS); i++)
		if (file_offset - table->spans[i].file_offset < table->spans[i].size)
			return &table->spans[i];
	return NULL;
}

static noinline void sw_identify_without_entry(unsigned long address, const struct sw_vma *vma,
					       struct sw_mapping *mapping)
{
	if (vma->file && !sw_is_mere_memory(vma->file)) {
		mapping->is_unlisted = true;
		mapping->object = sw_peek_object(vma->file, NULL);
	} else if (sw_is_special(vma, SW_VDSO_NAME)) {
		mapping->file = sw_file_for_vdso(current->mm, vma);
		mapping->is_unlisted = !mapping->file && sw_files_are_crowded();
	} else if (sw_is_special(vma, "[uprobes]")) {
		mapping->is_uprobe_area = true;
	} else if (sw_is_special(vma, SW_PROBE_TRAMPOLINE_NAME)) {
		mapping->is_uprobe_area = mapping->is_probe_trampoline = true;
	} else if (mapping->executable) {
		sw_identify_moved_code(address, mapping);
	}
}

static __always_inline void sw_describe_vma(unsigned long address, const struct sw_vma *vma,
					    struct sw_mapping *mapping)
{
	*mapping = (struct sw_mapping){ .loaded = { vma->start, vma->end - vma->start },
					.mapped = vma->file,
					.executable = vma->flags & VM_EXEC };
	if (vma->file) {
		mapping->file_offset = (u64)vma->page_offset << PAGE_SHIFT;
		mapping->file = sw_file_for(vma->file, current);
	}
	if (unlikely(!mapping->file))
		sw_identify_without_entry(address, vma, mapping);
	if (mapping->file)
		mapping->object = smp_load_acquire(&mapping->file->object);
	if (!mapping->object) {
		if (mapping->file && mapping->executable)
			sw_want_table(mapping->file);
	} else if (mapping->executable) {
		mapping->span = sw_table_code_span(&mapping->object->table, mapping->file_offset,
						   mapping->loaded.size);
	} else {
		mapping->span =
			sw_data_span(&mapping->object->table, sw_offset_in_file(mapping, address));
	}
	if (mapping->file && mapping->span && mapping->executable &&
	    !((mapping->file_offset + mapping->loaded.size) >> SW_OFFSET_BITS))
		mapping->line_place = (u64)(mapping->file - sw_files + 1) << SW_OFFSET_BITS |
				      mapping->file_offset;
}

static bool sw_read_mapping(unsigned long address, struct sw_mapping *mapping)
{
	struct sw_vma vma SW_UNINITIALIZED;
	struct sw_vma_patience patience = SW_SHORT_PATIENCE;

	if (!sw_has_user_side() || !sw_find_vma(address, &vma, &patience))
		return false;
	sw_describe_vma(address, &vma, mapping);
	return true;
}

static __always_inline bool sw_find_vma_in_walk(struct sw_walker *walker, unsigned long address,
						struct sw_vma *vma)
{
	/* A guess tries junk all the time, and has its own reason. */
	if (unlikely(walker->walk.stop > SW_STOP_COMPLETE || walker->walk.guess_cause))
		return sw_find_vma(address, vma, &SW_SHORT_PATIENCE);
	if (likely(sw_find_vma(address, vma, &walker->user.patience)))
		return true;
	walker->lost_a_mapping |= walker->user.patience.has_given_up;
	return false;
}

static bool sw_mapping_has_rules(const struct sw_walk *walk, const struct sw_mapping *mapping)
{
	return mapping && mapping->span && mapping->object->table.cpu == walk->given.cpu;
}

/*
 * User code has the lower half of the cache's keys, by object and file offset. So one entry serves
 * every process and never goes stale. Code beyond the room for it is not cached.
 */
static __always_inline struct sw_keys sw_mapping_keys(const struct sw_mapping *mapping)
{
	/* The odd part keeps equal offsets of different objects out of the same slot. */
	const u64 stride = SZ_4G + 40504, first = (mapping->object - sw_objects + 1) * stride;

	if (unlikely(first + stride > SW_KEY_LIMIT / 2 ||
		     mapping->file_offset + mapping->loaded.size > stride))
		return (struct sw_keys){};
	return (struct sw_keys){ mapping->loaded, first + sw_offset_in_file(mapping, 0) };
}

static noinline const struct sw_mapping *sw_remember_code_mapping(struct sw_walker *walker,
								  unsigned long address)
{
	struct sw_vma vma SW_UNINITIALIZED;
	struct sw_mapping *place;

	if (!sw_find_vma_in_walk(walker, address, &vma) || !(vma.flags & VM_EXEC))
		return NULL;
	place = &walker->user.mappings[walker->user.lookups++ % SW_REMEMBERED_MAPPINGS];
	sw_describe_vma(address, &vma, place);
	place->code.flags = place->is_uprobe_area ? SW_CODE_HIDDEN : 0;
	if (sw_mapping_has_rules(&walker->walk, place))
		place->code.keys = sw_mapping_keys(place);
	return place;
}

static const struct sw_mapping *sw_code_mapping(struct sw_walker *walker, unsigned long address)
{
	const struct sw_mapping *mapping = walker->user.mappings;

	for (unsigned left = min_t(unsigned, walker->user.lookups, SW_REMEMBERED_MAPPINGS); left;
	     left--, mapping++)
		if (address - mapping->loaded.start < mapping->loaded.size)
			return mapping;
	return sw_remember_code_mapping(walker, address);
}

static u64 sw_offset_in_file(const struct sw_mapping *mapping, unsigned long address)
{
	return address - mapping->loaded.start + mapping->file_offset;
}
