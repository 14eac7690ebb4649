/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The text of the frames that this CPU has printed. To name a frame takes a search for its symbol,
 * and perhaps for its source line or through kallsyms; to print it again is then only a copy. The
 * address is left out, so one entry serves every process.
 *
 * Texts are added one after another. When there is no room for the next, or when any name may have
 * changed, the whole cache is emptied.
 */
#ifndef SW_TEXT_LINE_CACHE_H
#define SW_TEXT_LINE_CACHE_H

#include <linux/hash.h>

#include "../script.h"

#define SW_LINE_SET_BITS 10
#define SW_LINE_WAYS 2
#define SW_LINE_TEXT_SIZE (U16_MAX + 1)
/* With the address in front, a line still fits in SystemTap's print buffer. */
#define SW_MAX_LINE_LENGTH (min(sw_script.print_buffer_size, 8192U) - 32)

/* An empty entry is of no kind. */
enum sw_line_kind { SW_LINE_KERNEL = 1, SW_LINE_USER, SW_LINE_STORED };

struct sw_line_key {
	u64 place; /* its meaning depends on the kind */
	u16 form;  /* _STP_SYM flags, whether it is a return address, and the kind */
};

struct sw_line {
	u64 place;
	u16 form;
	u16 start, length; /* of its text */
	bool has_address;
};

struct sw_line_cache {
	unsigned generation;
	unsigned used; /* of the text */
	struct sw_line uncached;
	struct sw_line sets[1 << SW_LINE_SET_BITS][SW_LINE_WAYS]; /* the newer first */
	char text[SW_LINE_TEXT_SIZE];
};

static __always_inline struct sw_line_key sw_line_key(enum sw_line_kind kind, u64 place,
						      unsigned past, int flags)
{
	return (struct sw_line_key){ place, (flags & 0xfff) | past << 12 | kind << 13 };
}

static __always_inline struct sw_line *sw_line_set(struct sw_line_cache *cache,
						   struct sw_line_key key)
{
	return cache->sets[hash_64(key.place + key.form, SW_LINE_SET_BITS)];
}

static __always_inline const struct sw_line *sw_find_line(struct sw_line_cache *cache,
							  struct sw_line_key key)
{
	const struct sw_line *set = sw_line_set(cache, key);

	if (likely(set[0].place == key.place && set[0].form == key.form))
		return &set[0];
	return set[1].place == key.place && set[1].form == key.form ? &set[1] : NULL;
}

static noinline void sw_empty_line_cache(struct sw_line_cache *cache)
{
	memset(cache->sets, 0, sizeof(cache->sets));
	cache->used = 0;
}

/* Room for SW_MAX_LINE_LENGTH bytes and a NUL. */
static inline char *sw_begin_line(struct sw_line_cache *cache)
{
	if (cache->used + SW_MAX_LINE_LENGTH >= SW_LINE_TEXT_SIZE)
		sw_empty_line_cache(cache);
	return cache->text + cache->used;
}

/* Without `is_lasting`, the line is not kept beyond the next one's beginning. */
static inline const struct sw_line *sw_end_line(struct sw_line_cache *cache, struct sw_line_key key,
						unsigned length, bool has_address, bool is_lasting)
{
	const struct sw_line line = { key.place, key.form, cache->used, length, has_address };
	struct sw_line *place = &cache->uncached;

	if (is_lasting) {
		place = sw_line_set(cache, key);
		place[1] = place[0];
		cache->used += length;
	}
	*place = line;
	return place;
}

#endif
