/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads a file from a probe, if the page cache holds the bytes. Like the VMA look-up, it takes no
 * lock or reference, and checks afterwards that the page was the file's all along.
 */
#include <linux/pagemap.h>

#define SW_MAX_XARRAY_DEPTH 12

static const struct folio *sw_xarray_lookup(const struct address_space *space, unsigned long index)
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

/* Where the page's bytes are, if the folio is the file's, is up to date and includes it. */
static const u8 *sw_folio_page_bytes(const struct folio *folio, const struct address_space *space,
				     unsigned long index)
{
	unsigned long pages = ((unsigned long)high_memory - PAGE_OFFSET) >> PAGE_SHIFT;
	unsigned long pfn = ((unsigned long)folio - (unsigned long)vmemmap) / sizeof(struct page);
	unsigned long flags, first, size = 1;
	struct address_space *owner;
	unsigned count;

	smp_rmb();
	if (pfn >= pages || !IS_ALIGNED((unsigned long)folio, sizeof(long)) ||
	    !SW_READ(&flags, folio->flags) || !SW_READ(&owner, folio->mapping) ||
	    !SW_READ(&first, folio->index) || owner != space || !(flags & BIT(PG_uptodate)))
		return NULL;
	if ((flags & BIT(PG_head)) && SW_READ(&count, folio->_folio_nr_pages))
		size = count;
	smp_rmb();
	return index - first < size ? __va((pfn + index - first) << PAGE_SHIFT) : NULL;
}

static bool sw_read_page_cache(const void *space, u64 offset, void *bytes, size_t size)
{
	while (size) {
		unsigned long index = offset >> PAGE_SHIFT;
		const struct folio *folio = sw_xarray_lookup(space, index);
		const u8 *page = sw_folio_page_bytes(folio, space, index);
		size_t piece = min(size, PAGE_SIZE - offset_in_page(offset));

		if (!sw_is_kernel_memory(page) ||
		    copy_from_kernel_nofault(bytes, page + offset_in_page(offset), piece) ||
		    sw_folio_page_bytes(folio, space, index) != page)
			return false;
		bytes += piece;
		offset += piece;
		size -= piece;
	}
	return true;
}
