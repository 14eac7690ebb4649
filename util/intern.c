/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/intern.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SLOT_COUNT 64
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

void sw_interner_deinit(struct sw_interner *interner)
{
	for (uint32_t i = 0; i < interner->count; i++)
		free(interner->items[i].bytes);
	free(interner->items);
	free(interner->slots);
}

/* The multiplication does not depend on `hash`, so the CPU can overlap successive calls. */
static uint64_t mix(uint64_t hash, const unsigned char *bytes)
{
	uint64_t word;

	memcpy(&word, bytes, sizeof(word));
	return (hash << 23 | hash >> 41) + word * GOLDEN_RATIO;
}

static inline uint32_t hash_of(const unsigned char *bytes, size_t size)
{
	uint64_t hash = 0;

	if (size < sizeof(hash)) {
		while (size--)
			hash = hash << 8 | bytes[size];
	} else {
		const unsigned char *last = bytes + size - sizeof(hash);

		for (; bytes < last; bytes += sizeof(hash))
			hash = mix(hash, bytes);
		hash = mix(hash, last);
	}
	return (uint32_t)((hash ^ hash >> 32) * GOLDEN_RATIO >> 32);
}

/* The slot that holds these bytes, or the empty one where they belong. */
static inline uint32_t *slot_for(const struct sw_interner *interner, const void *bytes, size_t size,
				 uint32_t hash)
{
	for (size_t i = hash;; i++) {
		uint32_t *slot = &interner->slots[i & (interner->slot_count - 1)];
		const struct sw_interned *item = *slot ? &interner->items[*slot - 1] : NULL;

		if (!item ||
		    (item->hash == hash && item->size == size && !memcmp(item->bytes, bytes, size)))
			return slot;
	}
}

static void double_slots(struct sw_interner *interner)
{
	free(interner->slots);
	interner->slot_count = interner->slot_count ? 2 * interner->slot_count : FIRST_SLOT_COUNT;
	interner->slots = sw_calloc(interner->slot_count, sizeof(*interner->slots));
	for (uint32_t i = 0; i < interner->count; i++) {
		const struct sw_interned *item = &interner->items[i];

		*slot_for(interner, item->bytes, item->size, item->hash) = i + 1;
	}
}

uint32_t sw_intern(struct sw_interner *interner, const void *bytes, size_t size)
{
	uint32_t hash = hash_of(bytes, size), *slot;

	if (interner->count >= interner->slot_count / 2)
		double_slots(interner);
	slot = slot_for(interner, bytes, size, hash);
	if (!*slot) {
		const struct sw_interned *last =
			interner->count ? &interner->items[interner->count - 1] : NULL;
		struct sw_interned item = { memcpy(sw_calloc(size + 1, 1), bytes, size),
					    last ? last->offset + last->size : 0, (uint32_t)size,
					    hash };

		*SW_PUSH(*interner) = item;
		*slot = (uint32_t)interner->count;
	}
	return *slot - 1;
}

bool sw_interner_find(const struct sw_interner *interner, const void *bytes, size_t size,
		      uint32_t *number)
{
	uint32_t slot =
		interner->count ? *slot_for(interner, bytes, size, hash_of(bytes, size)) : 0;

	*number = slot - 1;
	return slot != 0;
}

uint32_t sw_intern_text(struct sw_interner *interner, const char *text)
{
	return sw_intern(interner, text, strlen(text));
}

uint32_t sw_string_offset(struct sw_interner *interner, const char *text)
{
	uint32_t number = sw_intern(interner, text, strlen(text) + 1);

	return (uint32_t)interner->items[number].offset;
}
