/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/rules.h"
#include "lib/process/jit.h"
#include "lib/process/objects.h"

/* One hit in this many moves its entry to the first slot: a write evicts other CPUs' copies. */
#define PROMOTION_PERIOD 61

_Alignas(64) struct sw_rule_cache sw_process_rules;

static sw_compact_rule find(sw_u64 key)
{
	static __thread unsigned later_hits __attribute__((__tls_model__("initial-exec")));
	const sw_compact_rule entry = sw_cache_find(&sw_process_rules, key);

	if ((entry & SW_ENTRY_WAY) && !(key & SW_KEY_EXACT_PC) &&
	    ++later_hits % PROMOTION_PERIOD == 0)
		sw_cache_add(&sw_process_rules, key, entry);
	return entry;
}

static bool choose_keys_met_before(struct sw_backtrace *backtrace, sw_addr site)
{
	for (unsigned i = 0; i < backtrace->objects_met && i < SW_OBJECTS_MET; i++)
		if (sw_keys_cover(&backtrace->objects[i], site)) {
			backtrace->keys = backtrace->objects[i];
			return true;
		}
	return false;
}

SW_INLINE bool choose_new_keys(struct sw_backtrace *backtrace, sw_addr site)
{
	struct sw_keys keys;

	if ((!(sw_jit_is_used() && sw_jit_keys(site, &keys)) && !sw_object_keys(site, &keys)) ||
	    !sw_keys_cover(&keys, site))
		return false;
	backtrace->keys = keys;
	if (keys.bias != SW_NEVER_UNLOADED_BIAS) {
		backtrace->objects[backtrace->objects_met++ % SW_OBJECTS_MET] = keys;
		if (backtrace->objects_met == 2 * SW_OBJECTS_MET)
			backtrace->objects_met = SW_OBJECTS_MET;
	}
	return true;
}

bool sw_choose_keys(struct sw_backtrace *backtrace, sw_addr pc)
{
	sw_addr site = sw_frame_site(pc, 0);

	return choose_keys_met_before(backtrace, site) || choose_new_keys(backtrace, site);
}

sw_compact_rule sw_find_cached_rule(struct sw_backtrace *backtrace, sw_addr pc, unsigned mark)
{
	sw_addr site = sw_frame_site(pc, mark);
	sw_compact_rule rule;

	if (!sw_is_aligned_code(pc))
		return 0;
	if (!choose_keys_met_before(backtrace, site)) {
		/* A hit proves that the address is in code that is never unloaded. */
		backtrace->keys = SW_NEVER_UNLOADED_KEYS;
		rule = pc < backtrace->keys.range.size ? find(sw_key(&backtrace->keys, pc, mark))
						       : 0;
		if (rule || !choose_new_keys(backtrace, site))
			return rule;
	}
	return find(sw_key(&backtrace->keys, pc, mark));
}
