/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/likeness.h"

#include "objfile/load_relocations.h"
#include "objfile/locate.h"

#include <stdlib.h>
#include <string.h>

/* Even an empty program has as many: _init, _fini, a constructor and a destructor. */
#define ENOUGH_POINTERS 4

struct comparison {
	const struct sw_core_file *core;
	Elf *elf;
	sw_addr bias;
	bool is_fixed; /* its pointers need no relocation */
	struct sw_range_index code;
	unsigned same, different; /* pointers into the executable segments */
	bool has_other_dynamic_section;
};

/* A word as the file has it, and as the core does. False if either lacks it. */
static bool read_both(const struct comparison *comparison, const GElf_Phdr *segment, sw_u64 offset,
		      sw_addr *linked, sw_addr *loaded)
{
	unsigned word = comparison->core->cpu->word_size;
	size_t size = 0;
	const char *bytes = elf_rawfile(comparison->elf, &size);

	*linked = 0;
	if (offset + word > segment->p_filesz || segment->p_offset > size ||
	    offset + word > size - segment->p_offset)
		return false;
	memcpy(linked, bytes + segment->p_offset + offset, word);
	return sw_core_word(comparison->core, comparison->bias + segment->p_vaddr + offset, loaded);
}

static bool is_relocated(const struct comparison *comparison, sw_addr linked, sw_addr loaded)
{
	return loaded == ((linked + comparison->bias) & comparison->core->cpu->address_mask);
}

/* The dynamic linker relocates some of the values in place, and fills in DT_DEBUG. */
static void compare_dynamic(struct comparison *comparison, const GElf_Phdr *segment)
{
	const sw_u64 word = comparison->core->cpu->word_size;
	sw_addr tag, loaded_tag, value, loaded;

	for (sw_u64 offset = 0;
	     read_both(comparison, segment, offset, &tag, &loaded_tag) &&
	     read_both(comparison, segment, offset + word, &value, &loaded) && tag;
	     offset += 2 * word) {
		if (tag != loaded_tag || (tag != DT_DEBUG && value != loaded &&
					  !is_relocated(comparison, value, loaded)))
			comparison->has_other_dynamic_section = true;
		comparison->same += tag == DT_INIT || tag == DT_FINI;
	}
}

/* Other words may be variables that are set before the data becomes read-only. */
static void compare_pointers(struct comparison *comparison, const GElf_Phdr *segment)
{
	sw_load_relocations relocations =
		sw_read_load_relocations(comparison->elf, segment->p_vaddr, segment->p_filesz);
	sw_addr linked, loaded;

	for (sw_u64 offset = 0; read_both(comparison, segment, offset, &linked, &loaded);
	     offset += comparison->core->cpu->word_size) {
		const struct sw_load_relocation *relocation =
			sw_load_relocation_at(&relocations, segment->p_vaddr + offset);

		if (relocation ? !relocation->is_relative : !comparison->is_fixed)
			continue;
		/* The process may have died before the object was relocated. */
		if (comparison->bias && loaded == linked)
			continue;
		if (relocation && relocation->has_addend)
			linked = relocation->addend;
		if (!sw_range_index_find(&comparison->code, linked))
			continue;
		if (is_relocated(comparison, linked, loaded))
			comparison->same++;
		else
			comparison->different++;
	}
	free(relocations.items);
}

enum sw_likeness sw_compare_with_core(const struct sw_core_file *core, Elf *elf, sw_addr start)
{
	struct comparison comparison = { .core = core,
					 .elf = elf,
					 .bias = sw_load_bias(elf, start) };
	GElf_Phdr segment, dynamic = { 0 }, relro = { 0 };
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header))
		return SW_OTHER_BUILD;
	comparison.is_fixed = header.e_type == ET_EXEC;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			sw_range_index_add(&comparison.code, segment.p_vaddr,
					   segment.p_vaddr + segment.p_filesz, 0, 0);
		else if (segment.p_type == PT_DYNAMIC)
			dynamic = segment;
		else if (segment.p_type == PT_GNU_RELRO)
			relro = segment;
	}
	sw_range_index_sort(&comparison.code);
	compare_dynamic(&comparison, &dynamic);
	compare_pointers(&comparison, &relro);
	free(comparison.code.items);
	if (comparison.has_other_dynamic_section || comparison.different > comparison.same ||
	    (comparison.is_fixed && comparison.bias))
		return SW_OTHER_BUILD;
	return comparison.same >= ENOUGH_POINTERS && !comparison.different ? SW_SAME_BUILD
									   : SW_UNKNOWN_BUILD;
}
