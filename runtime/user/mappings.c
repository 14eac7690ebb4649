/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "mappings.h"

#include "../compat/uprobe_trampolines.h"
#include "../late/queue.h"
#include "files.h"
#include "vma.h"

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

static void sw_identify_mapping(const struct sw_vma *vma, struct sw_mapping *mapping)
{
	if (vma->file) {
		mapping->mapped = vma->file;
		mapping->file_offset = (u64)vma->page_offset << PAGE_SHIFT;
		mapping->file = sw_file_for(vma->file, current);
		if (!mapping->file)
			mapping->object = sw_peek_object(vma->file, NULL);
	} else if (sw_is_special(vma, SW_VDSO_NAME)) {
		mapping->file = sw_file_for_vdso(current->mm, vma);
	} else if (sw_is_special(vma, "[uprobes]")) {
		mapping->is_uprobe_area = true;
	} else if (sw_is_special(vma, SW_PROBE_TRAMPOLINE_NAME)) {
		mapping->is_uprobe_area = mapping->is_probe_trampoline = true;
	}
	if (mapping->file)
		mapping->object = smp_load_acquire(&mapping->file->object);
}

static bool sw_read_mapping(unsigned long address, struct sw_mapping *mapping)
{
	struct sw_vma vma SW_UNINITIALIZED;

	if (!sw_has_user_side() || !sw_find_vma(address, &vma))
		return false;
	*mapping = (struct sw_mapping){ .loaded = { vma.start, vma.end - vma.start },
					.executable = vma.flags & VM_EXEC };
	sw_identify_mapping(&vma, mapping);
	if (!mapping->object) {
		if (mapping->file && mapping->executable)
			sw_want_table(mapping->file);
	} else if (mapping->executable) {
		mapping->span = sw_table_code_span(&mapping->object->table, mapping->file_offset,
						   mapping->loaded.size);
	} else {
		mapping->span = sw_data_span(&mapping->object->table,
					     mapping->file_offset + address - vma.start);
	}
	return true;
}

static noinline const struct sw_mapping *sw_remember_code_mapping(struct sw_walker *walker,
								  unsigned long address)
{
	struct sw_mapping *place =
		&walker->user.mappings[walker->user.lookups % SW_REMEMBERED_MAPPINGS];

	if (!sw_read_mapping(address, place) || !place->executable) {
		place->loaded.size = 0;
		return NULL;
	}
	walker->user.lookups++;
	return place;
}

static const struct sw_mapping *sw_code_mapping(struct sw_walker *walker, unsigned long address)
{
	unsigned remembered = min_t(unsigned, walker->user.lookups, SW_REMEMBERED_MAPPINGS);
	const struct sw_mapping *mappings = walker->user.mappings;

	for (unsigned i = 0; i < remembered; i++)
		if (address - mappings[i].loaded.start < mappings[i].loaded.size)
			return &mappings[i];
	return sw_remember_code_mapping(walker, address);
}

static u64 sw_offset_in_file(const struct sw_mapping *mapping, unsigned long address)
{
	return address - mapping->loaded.start + mapping->file_offset;
}
