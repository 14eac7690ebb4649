/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An interner stores each distinct string or struct once, and numbers them from 0 in the order that
 * they first arrive. It serves as a hash table, and to remove duplicates.
 */
#ifndef SW_UTIL_INTERN_H
#define SW_UTIL_INTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeroes is empty. */
struct sw_interner {
	struct sw_interned {
		void *bytes;   /* a copy that never moves, with a NUL after it */
		size_t offset; /* the sum of the sizes before it */
		uint32_t size;
		uint32_t hash;
	} * items;
	size_t count, capacity;
	uint32_t *slots; /* a number plus 1, or 0 */
	size_t slot_count;
};

void sw_interner_deinit(struct sw_interner *interner);

/* A struct that serves as a key must have no padding. */
uint32_t sw_intern(struct sw_interner *interner, const void *bytes, size_t size);
bool sw_interner_find(const struct sw_interner *interner, const void *bytes, size_t size,
		      uint32_t *number);

uint32_t sw_intern_text(struct sw_interner *interner, const char *text);

/* Interns the text with its NUL, and gives its place once all items are laid end to end. */
uint32_t sw_string_offset(struct sw_interner *interner, const char *text);

static inline const void *sw_interned(const struct sw_interner *interner, uint32_t number)
{
	return interner->items[number].bytes;
}

/* A copy of the text that lives as long as the interner. */
static inline const char *sw_keep_text(struct sw_interner *interner, const char *text)
{
	return sw_interned(interner, sw_intern_text(interner, text));
}

#endif
