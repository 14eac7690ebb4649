/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Reads a file from a probe, if the page cache holds the bytes. Like the VMA look-up, it takes no
 * lock or reference, and checks afterwards that the page was the file's all along.
 */
#ifndef SW_USER_PAGE_CACHE_H
#define SW_USER_PAGE_CACHE_H

/* A sw_read_file_fn whose source is a struct address_space, which need not be valid. */
static bool sw_read_page_cache(const void *space, u64 offset, void *bytes, size_t size);

/* Has the file no first page, not even a swapped one? In a file in memory, that means zeroes. */
static bool sw_starts_with_hole(const struct address_space *space);

#endif
