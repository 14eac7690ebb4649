/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Keeps one copy of each distinct run of bytes, end to end, and numbers them from 0. */
#ifndef SW_TRANSLATOR_POOL_H
#define SW_TRANSLATOR_POOL_H

#include "runtime/unwind/rule.h"
#include "translator/memory.h"

struct sw_pool_entry {
	size_t offset; /* in `bytes` */
	size_t size;
	sw_u32 hash;
	sw_u32 tag; /* counts as part of the bytes, but is kept here */
};

/* All zeroes is empty. */
struct sw_pool {
	SW_VECTOR(char) bytes;
	SW_VECTOR(struct sw_pool_entry) entries;
	sw_u32 *slots; /* an entry's number plus 1 */
	size_t slot_count;
};

void sw_pool_deinit(struct sw_pool *pool);

/* These return the entry's number. */
sw_u32 sw_pool_add(struct sw_pool *pool, const void *bytes, size_t size);
sw_u32 sw_pool_add_rule(struct sw_pool *pool, const struct sw_rule *rule);

/* Returns the offset of the string, which is stored with its NUL. */
sw_u32 sw_pool_add_string(struct sw_pool *pool, const char *string);

void sw_pool_rule(const struct sw_pool *pool, sw_u32 number, struct sw_rule *rule);

#endif
