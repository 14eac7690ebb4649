/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Pages and address spaces, in the same terms on every kernel. */
#ifndef SW_COMPAT_MEMORY_H
#define SW_COMPAT_MEMORY_H

#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/sched/coredump.h>

#include "stapwind_features.h"

/* What the page cache holds: one page, or the first of several. */
#ifdef SW_HAVE_FOLIOS
typedef struct folio sw_folio;
#define sw_folio_first_pfn folio_pfn
#define sw_folio_page_count folio_nr_pages
#else
typedef struct page sw_folio;
#define sw_folio_first_pfn page_to_pfn
#define sw_folio_page_count compound_nr
#endif

#ifdef SW_HAVE_KMAP_LOCAL
#define sw_map_page kmap_local_page
#define sw_unmap_page kunmap_local
#else
#define sw_map_page kmap_atomic
#define sw_unmap_page kunmap_atomic
#endif

/* May the current process's code have breakpoints in it? */
static inline bool sw_has_uprobes(void)
{
#ifdef SW_HAVE_MM_FLAGS_TEST
	return mm_flags_test(MMF_HAS_UPROBES, current->mm);
#else
	return test_bit(MMF_HAS_UPROBES, &current->mm->flags);
#endif
}

#endif
