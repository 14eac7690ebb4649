/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "page_cache.h"

#include <linux/pagemap.h>

#include "../compat/memory.h"
#include "../peek.h"
#include "../switches.h"

#define SW_MAX_XARRAY_DEPTH 12

static sw_folio *sw_xarray_lookup(const struct address_space *space, unsigned long index)
{
	void *entry;

	if (!SW_PEEK(&entry, space->i_pages.xa_head))
		return NULL;
	for (unsigned depth = 0; depth < SW_MAX_XARRAY_DEPTH && xa_is_node(entry); depth++) {
		const struct xa_node *node = xa_to_node(entry);
		u8 shift;

		if (!SW_PEEK(&shift, node->shift) || shift >= BITS_PER_LONG ||
		    !SW_READ(&entry, node->slots[index >> shift & XA_CHUNK_MASK]))
			return NULL;
		if (xa_is_sibling(entry) && !SW_READ(&entry, node->slots[xa_to_sibling(entry)]))
			return NULL;
	}
	return entry;
}

/* The page's number, if the folio is the file's, is up to date and includes it; else 0. */
static unsigned long sw_folio_pfn(sw_folio *folio, const struct address_space *space,
				  unsigned long index)
{
	struct address_space *owner;
	unsigned long flags, first;

	smp_rmb();
	if (!IS_ALIGNED((unsigned long)folio, sizeof(long)) ||
	    !(IS_ENABLED(CONFIG_SPARSEMEM_VMEMMAP) ? pfn_valid(sw_folio_first_pfn(folio))
						   : sw_is_kernel_memory(folio)) ||
	    !SW_READ(&flags, folio->flags) || !SW_READ(&owner, folio->mapping) ||
	    !SW_READ(&first, folio->index) || owner != space || !(flags & BIT(PG_uptodate)) ||
	    index - first >= sw_folio_page_count(folio))
		return 0;
	smp_rmb();
	return sw_folio_first_pfn(folio) + index - first;
}

static bool sw_copy_from_page(unsigned long pfn, unsigned offset, void *bytes, size_t size)
{
	void *page;
	bool copied;

	if (!pfn || !pfn_valid(pfn))
		return false;
	page = sw_map_page(pfn_to_page(pfn));
	copied = !copy_from_kernel_nofault(bytes, page + offset, size);
	sw_unmap_page(page);
	return copied;
}

static bool sw_read_page_cache(const void *space, u64 offset, void *bytes, size_t size)
{
	if (sw_is_off(SW_SWITCH_PAGE_CACHE))
		return false;
	while (size) {
		unsigned long index = offset >> PAGE_SHIFT;
		sw_folio *folio = sw_xarray_lookup(space, index);
		unsigned long pfn = folio ? sw_folio_pfn(folio, space, index) : 0;
		size_t piece = min_t(size_t, size, PAGE_SIZE - offset_in_page(offset));

		if (!sw_copy_from_page(pfn, offset_in_page(offset), bytes, piece) ||
		    sw_folio_pfn(folio, space, index) != pfn)
			return false;
		bytes += piece;
		offset += piece;
		size -= piece;
	}
	return true;
}

static bool sw_starts_with_hole(const struct address_space *space)
{
	return !sw_is_off(SW_SWITCH_PAGE_CACHE) && !sw_xarray_lookup(space, 0);
}
