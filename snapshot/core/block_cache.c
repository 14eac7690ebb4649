/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/core/block_cache.h"

#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE 4096
#define BLOCK_COUNT 128

struct block {
	uint64_t number;
	size_t size; /* 0 until it is read */
	unsigned char bytes[BLOCK_SIZE];
};

struct sw_block_cache {
	int fd, error;
	struct block blocks[BLOCK_COUNT];
};

struct sw_block_cache *sw_block_cache_create(int fd)
{
	struct sw_block_cache *cache = sw_calloc(1, sizeof(*cache));

	cache->fd = fd;
	return cache;
}

void sw_block_cache_destroy(struct sw_block_cache *cache)
{
	if (cache)
		close(cache->fd);
	free(cache);
}

static const struct block *fetch(struct sw_block_cache *cache, uint64_t number)
{
	struct block *block = &cache->blocks[number % BLOCK_COUNT];
	ssize_t size;

	if (block->size && block->number == number)
		return block;
	size = pread(cache->fd, block->bytes, BLOCK_SIZE, (off_t)(number * BLOCK_SIZE));
	if (size < 0)
		cache->error = errno;
	block->number = number;
	block->size = size < 0 ? 0 : (size_t)size;
	return block;
}

size_t sw_block_cache_read(struct sw_block_cache *cache, uint64_t offset, void *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		const struct block *block = fetch(cache, (offset + done) / BLOCK_SIZE);
		size_t skip = (size_t)((offset + done) % BLOCK_SIZE), part;

		if (skip >= block->size)
			break;
		part = block->size - skip < size - done ? block->size - skip : size - done;
		memcpy((char *)bytes + done, block->bytes + skip, part);
		done += part;
	}
	return done;
}

int sw_block_cache_error(const struct sw_block_cache *cache)
{
	return cache->error;
}
