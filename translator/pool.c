/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pool.h"

#include <stdlib.h>
#include <string.h>

void sw_pool_deinit(struct sw_pool *pool)
{
	free(pool->bytes.items);
	free(pool->entries.items);
	free(pool->slots);
}

#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/* No multiplication waits for the one before. */
SW_INLINE sw_u32 hash_bytes(sw_u32 tag, const char *bytes, size_t size)
{
	sw_u64 hash = tag, word;

	for (size_t done = 0; size >= sizeof(word) && done < size; done += sizeof(word)) {
		memcpy(&word, bytes + (size - done < sizeof(word) ? size - sizeof(word) : done),
		       sizeof(word));
		hash = (hash << 23 | hash >> 41) + word * GOLDEN_RATIO;
	}
	for (size_t i = 0; size < sizeof(word) && i < size; i++)
		hash = hash << 8 | (sw_u8)bytes[i];
	return (sw_u32)((hash ^ hash >> 32) * GOLDEN_RATIO >> 32);
}

static void add_slots(struct sw_pool *pool)
{
	free(pool->slots);
	pool->slot_count = pool->slot_count ? 4 * pool->slot_count : 256;
	pool->slots = sw_calloc(pool->slot_count, sizeof(*pool->slots));
	for (sw_u32 i = 0; i < pool->entries.count; i++) {
		size_t slot = pool->entries.items[i].hash;

		while (pool->slots[slot &= pool->slot_count - 1])
			slot++;
		pool->slots[slot] = i + 1;
	}
}

static sw_u32 add(struct sw_pool *pool, sw_u32 tag, const void *bytes, size_t size)
{
	sw_u32 hash = hash_bytes(tag, bytes, size);
	size_t slot;

	if (2 * pool->entries.count >= pool->slot_count)
		add_slots(pool);
	for (slot = hash; pool->slots[slot &= pool->slot_count - 1]; slot++) {
		const struct sw_pool_entry *entry = &pool->entries.items[pool->slots[slot] - 1];

		if (entry->hash == hash && entry->tag == tag && entry->size == size &&
		    !memcmp(pool->bytes.items + entry->offset, bytes, size))
			return pool->slots[slot] - 1;
	}
	*SW_PUSH(pool->entries) = (struct sw_pool_entry){ pool->bytes.count, size, hash, tag };
	memcpy(SW_EXTEND(pool->bytes, size), bytes, size);
	pool->slots[slot] = (sw_u32)pool->entries.count;
	return pool->slots[slot] - 1;
}

sw_u32 sw_pool_add(struct sw_pool *pool, const void *bytes, size_t size)
{
	return add(pool, 0, bytes, size);
}

sw_u32 sw_pool_add_string(struct sw_pool *pool, const char *string)
{
	sw_u32 number = sw_pool_add(pool, string, strlen(string) + 1);

	return (sw_u32)pool->entries.items[number].offset;
}

/* The fields before RULE_BODY are followed by padding, so they go into the tag. */
#define RULE_BODY offsetof(struct sw_rule, cfa)

sw_u32 sw_pool_add_rule(struct sw_pool *pool, const struct sw_rule *rule)
{
	size_t end = offsetof(struct sw_rule, saves) + rule->save_count * sizeof(*rule->saves);

	return add(pool, rule->kind | (sw_u32)rule->flags << 8, (const char *)rule + RULE_BODY,
		   end - RULE_BODY);
}

void sw_pool_rule(const struct sw_pool *pool, sw_u32 number, struct sw_rule *rule)
{
	const struct sw_pool_entry *entry = &pool->entries.items[number];
	size_t saves_size = RULE_BODY + entry->size - offsetof(struct sw_rule, saves);

	rule->kind = (sw_u8)entry->tag;
	rule->flags = (sw_u8)(entry->tag >> 8);
	rule->save_count = (sw_u8)(saves_size / sizeof(*rule->saves));
	memcpy((char *)rule + RULE_BODY, pool->bytes.items + entry->offset, entry->size);
}
