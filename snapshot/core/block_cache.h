/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A core can be larger than the address space that is left to us, so it is never mapped. A walk
 * reads it a word at a time, mostly near the last, and this keeps the blocks that were read lately.
 */
#ifndef SW_SNAPSHOT_CORE_BLOCK_CACHE_H
#define SW_SNAPSHOT_CORE_BLOCK_CACHE_H

#include <stddef.h>
#include <stdint.h>

struct sw_block_cache;

/* Takes over `fd`. */
struct sw_block_cache *sw_block_cache_create(int fd);
void sw_block_cache_destroy(struct sw_block_cache *cache);

/* Returns how many bytes it has read: fewer than `size` at the end of the file, or on an error. */
size_t sw_block_cache_read(struct sw_block_cache *cache, uint64_t offset, void *bytes, size_t size);

/* The errno of the last read that failed, or 0. */
int sw_block_cache_error(const struct sw_block_cache *cache);

#endif
