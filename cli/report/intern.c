/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/report/intern.h"

#include "runtime/unwind/table.h"
#include "translator/memory.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SLOT_COUNT 64

void sw_interner_deinit(struct sw_interner *interner)
{
	for (uint32_t i = 0; i < interner->count; i++)
		free(interner->items[i].bytes);
	free(interner->items);
	free(interner->slots);
}

static uint32_t hash_of(const void *bytes, size_t size)
{
	uint64_t hash = sw_content_hash(SW_CONTENT_HASH_SEED, bytes, size);

	return (uint32_t)(hash ^ hash >> 32);
}

/* The slot that holds these bytes, or the empty one where they belong. */
static uint32_t *slot_for(const struct sw_interner *interner, const void *bytes, size_t size,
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
		*SW_PUSH(*interner) =
			(struct sw_interned){ memcpy(sw_calloc(size + 1, 1), bytes, size),
					      (uint32_t)size, hash };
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
