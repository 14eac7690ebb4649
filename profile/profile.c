/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/profile.h"

#include "util/memory.h"
#include "util/text.h"

#include <stdlib.h>

static uint32_t add_text(struct sw_profile *profile, const char *text)
{
	char *printable = sw_printable(text ? text : "");
	uint32_t number = sw_intern_text(&profile->texts, printable);

	free(printable);
	return number;
}

const char *sw_profile_keep_text(struct sw_profile *profile, const char *text)
{
	return sw_profile_text(profile, add_text(profile, text));
}

void sw_profile_init(struct sw_profile *profile, const char *measure, const char *counted)
{
	*profile = (struct sw_profile){ .measure = measure, .counted = counted, .unit = "count" };
	add_text(profile, "");
}

void sw_profile_deinit(struct sw_profile *profile)
{
	sw_interner_deinit(&profile->texts);
	sw_interner_deinit(&profile->objects);
	sw_interner_deinit(&profile->locations);
	sw_stack_tree_deinit(&profile->stacks);
	sw_interner_deinit(&profile->sample_keys);
	sw_interner_deinit(&profile->hints);
	free(profile->samples.items);
}

uint32_t sw_profile_add_object(struct sw_profile *profile, const char *path, const char *build_id,
			       enum sw_code_kind kind, struct sw_code_start code)
{
	struct sw_profile_object object = { .kind = kind, .code = code };

	object.path = add_text(profile, path);
	object.build_id = add_text(profile, build_id);
	return sw_intern(&profile->objects, &object, sizeof(object));
}

uint32_t sw_profile_add_fileless_object(struct sw_profile *profile, const char *name,
					enum sw_code_kind kind)
{
	return sw_profile_add_object(profile, name, NULL, kind, (struct sw_code_start){ 0 });
}

uint32_t sw_profile_add_location(struct sw_profile *profile, uint32_t object, uint64_t offset,
				 bool inexact, const struct sw_site *site)
{
	size_t size =
		sizeof(struct sw_profile_location) + site->count * sizeof(struct sw_profile_frame);
	struct sw_profile_location *location = sw_calloc(1, size);
	uint32_t number;

	location->offset = offset;
	location->object = object;
	location->inexact = inexact;
	location->frame_count = (uint16_t)site->count;
	for (unsigned i = 0; i < site->count; i++) {
		location->frames[i].function = add_text(profile, site->frames[i].function);
		location->frames[i].symbol = add_text(profile, site->frames[i].symbol);
		location->frames[i].file = add_text(profile, site->frames[i].file);
		location->frames[i].line = site->frames[i].line;
	}
	number = sw_intern(&profile->locations, location, size);
	free(location);
	return number;
}

uint32_t sw_profile_add_note(struct sw_profile *profile, const char *note)
{
	struct sw_site site = { .count = 1, .frames = { { .function = note } } };
	uint32_t object = sw_profile_add_fileless_object(profile, "", SW_CODE_NOTE);

	return sw_profile_add_location(profile, object, 0, false, &site);
}

uint32_t sw_profile_add_call(struct sw_profile *profile, uint32_t caller, uint32_t location)
{
	struct sw_stack_tree *tree = &profile->stacks;
	const struct sw_stack *stack =
		sw_stack_callee(tree, sw_stack_at(tree, caller), location, sizeof(*stack));

	return stack->number;
}

bool sw_profile_add_sample(struct sw_profile *profile, const struct sw_sample_owner *owner,
			   uint32_t stack, uint64_t count, uint64_t weight)
{
	uint64_t *all_counts = owner->is_base ? &profile->base_count : &profile->count;
	uint64_t *all_weights = owner->is_base ? &profile->base_weight : &profile->weight;
	struct sw_profile_sample sample = {
		.pid = owner->pid, .tid = owner->tid, .stack = stack, .is_base = owner->is_base
	};
	int64_t total_count, total_weight, nanoseconds;
	uint32_t number;

	if (__builtin_add_overflow(*all_counts, count, &total_count) ||
	    __builtin_add_overflow(*all_weights, weight, &total_weight) ||
	    __builtin_mul_overflow(total_weight, profile->period, &nanoseconds))
		return false;
	*all_counts = (uint64_t)total_count;
	*all_weights = (uint64_t)total_weight;
	sample.process = add_text(profile, owner->process);
	sample.thread =
		owner->thread && *owner->thread ? add_text(profile, owner->thread) : sample.process;
	number = sw_intern(&profile->sample_keys, &sample,
			   offsetof(struct sw_profile_sample, count));
	if (number == profile->samples.count)
		*SW_PUSH(profile->samples) = sample;
	profile->samples.items[number].count += count;
	profile->samples.items[number].weight += weight;
	return true;
}

void sw_profile_drop_samples(struct sw_profile *profile)
{
	sw_stack_tree_deinit(&profile->stacks);
	sw_interner_deinit(&profile->sample_keys);
	profile->stacks = (struct sw_stack_tree){ 0 };
	profile->sample_keys = (struct sw_interner){ 0 };
	profile->samples.count = 0;
	profile->count = profile->weight = profile->base_count = profile->base_weight = 0;
}

void sw_read_profile_path(const struct sw_profile *profile, const struct sw_profile_sample *sample,
			  struct sw_profile_path *path)
{
	const struct sw_stack *const leaf = sw_stack_at(&profile->stacks, sample->stack);
	size_t depth;

	path->count = 0;
	for (const struct sw_stack *at = leaf; at; at = at->caller)
		(void)SW_PUSH(*path);
	depth = path->count;
	for (const struct sw_stack *at = leaf; at; at = at->caller)
		path->items[--depth] = (uint32_t)at->frame;
}
