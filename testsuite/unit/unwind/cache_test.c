/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The rule cache may forget, but must never give one key another's rule. */
#include "lib/process/keys.h"
#include "testsuite/unit/report.h"

#include <string.h>

enum { OPERATIONS = 1000000, WORKING_SET = 4000 };
#define RULE_BITS (SW_COMPACT_SAVES | SW_COMPACT_FROM_FP | SW_COMPACT_ORDINARY | 0xffff)

static struct sw_rule_cache cache;

/* Few tags and few slots, so that keys which nearly match meet often. */
static sw_u64 crowded_key(uint64_t *seed)
{
	uint64_t bits = next_random(seed);

	return SW_KEY_LIMIT / 2 + (bits & (7ULL << 17 | 0xffff)) + (bits & SW_KEY_EXACT_PC);
}

static sw_compact_rule rule_of(sw_u64 key)
{
	uint64_t seed = key;

	return (next_random(&seed) & RULE_BITS) | SW_COMPACT_ORDINARY;
}

static bool is_rule_of(sw_compact_rule entry, sw_u64 key)
{
	return (entry & RULE_BITS) == rule_of(key);
}

static bool never_confuses_keys(void)
{
	uint64_t seed = 3;
	unsigned hits = 0;

	for (int i = 0; i < OPERATIONS; i++) {
		sw_u64 key = crowded_key(&seed);
		sw_compact_rule first = *sw_cache_first_slot(&cache, key),
				found = sw_cache_find(&cache, key);

		if ((found && !is_rule_of(found, key)) ||
		    (sw_is_usual_entry(first, key) && !is_rule_of(first, key)))
			return false;
		hits += found != 0;
		if (!found)
			sw_cache_add(&cache, key, rule_of(key));
	}
	return hits > OPERATIONS / 200;
}

/* With `step` 0 the keys are random; else they are that far apart, as in aligned functions. */
static bool keeps_working_set(sw_u64 step)
{
	unsigned misses = 0;

	memset(&cache, 0, sizeof(cache));
	for (int pass = 0; pass < 5; pass++) {
		uint64_t seed = 9;

		misses = 0;
		for (sw_u64 i = 0; i < WORKING_SET; i++) {
			sw_u64 key =
				SW_KEY_LIMIT / 2 + (step ? i * step : next_random(&seed) >> 36);

			if (!sw_cache_find(&cache, key)) {
				misses++;
				sw_cache_add(&cache, key, rule_of(key));
			}
		}
	}
	return misses < WORKING_SET / 100;
}

static bool keys_are_never_reused(void)
{
	sw_u64 last = 0;
	struct sw_keys keys;

	for (uint64_t seed = 1;;) {
		struct sw_range code = { next_random(&seed) >> 17, (next_random(&seed) >> 26) + 1 };

		if (!sw_new_keys(code, &keys))
			return last > SW_UNLOADABLE_KEY_LIMIT / 2;
		if (code.start + keys.bias <= last || (keys.bias & (SW_KEY_INDEX | 7)))
			return false;
		last = code.start + code.size + keys.bias;
		if (last >= SW_UNLOADABLE_KEY_LIMIT)
			return false;
	}
}

int main(void)
{
	check("it never confuses keys", never_confuses_keys());
	check("it keeps a large working set", keeps_working_set(0));
	check("also in aligned functions", keeps_working_set(64) && keeps_working_set(4096));
	check("keys run out rather than repeat", keys_are_never_reused());
	return 0;
}
