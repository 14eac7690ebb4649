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

static sw_u64 mix(sw_u64 hash, sw_u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static sw_u32 hash_bytes(const char *bytes, size_t size)
{
	sw_u64 hash = size, word;

	for (; size >= sizeof(word); bytes += sizeof(word), size -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | (sw_u8)*bytes++;
	return (sw_u32)mix(hash, word);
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

sw_u32 sw_pool_add(struct sw_pool *pool, const void *bytes, size_t size)
{
	sw_u32 hash = hash_bytes(bytes, size);
	size_t slot;

	if (2 * pool->entries.count >= pool->slot_count)
		add_slots(pool);
	for (slot = hash; pool->slots[slot &= pool->slot_count - 1]; slot++) {
		const struct sw_pool_entry *entry = &pool->entries.items[pool->slots[slot] - 1];

		if (entry->hash == hash && entry->size == size &&
		    !memcmp(pool->bytes.items + entry->offset, bytes, size))
			return pool->slots[slot] - 1;
	}
	*SW_PUSH(pool->entries) = (struct sw_pool_entry){ pool->bytes.count, size, hash };
	memcpy(SW_EXTEND(pool->bytes, size), bytes, size);
	pool->slots[slot] = (sw_u32)pool->entries.count;
	return pool->slots[slot] - 1;
}

sw_u32 sw_pool_add_string(struct sw_pool *pool, const char *string)
{
	sw_u32 number = sw_pool_add(pool, string, strlen(string) + 1);

	return (sw_u32)pool->entries.items[number].offset;
}

sw_u32 sw_pool_add_rule(struct sw_pool *pool, const struct sw_rule *rule)
{
	const size_t padding = offsetof(struct sw_rule, save_count) + sizeof(rule->save_count);
	size_t size = offsetof(struct sw_rule, saves) + rule->save_count * sizeof(*rule->saves);
	char key[sizeof(*rule)];

	memcpy(key, rule, size);
	memset(key + padding, 0, offsetof(struct sw_rule, cfa) - padding);
	return sw_pool_add(pool, key, size);
}

void sw_pool_rule(const struct sw_pool *pool, sw_u32 number, struct sw_rule *rule)
{
	const struct sw_pool_entry *entry = &pool->entries.items[number];

	memcpy(rule, pool->bytes.items + entry->offset, entry->size);
}
