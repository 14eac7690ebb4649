/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/profile.h"

#include "util/memory.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

static uint32_t add_text(struct sw_profile *profile, const char *text)
{
	char *printable = sw_printable(text ? text : "");
	uint32_t number = sw_intern_text(&profile->texts, printable);

	free(printable);
	return number;
}

void sw_profile_init(struct sw_profile *profile, const char *measure, const char *counted)
{
	*profile = (struct sw_profile){ .measure = measure, .counted = counted };
	add_text(profile, "");
}

void sw_profile_deinit(struct sw_profile *profile)
{
	sw_interner_deinit(&profile->texts);
	sw_interner_deinit(&profile->objects);
	sw_interner_deinit(&profile->locations);
	sw_stack_tree_deinit(&profile->stacks);
	free(profile->samples.items);
}

uint32_t sw_profile_add_object(struct sw_profile *profile, const char *path, const char *build_id,
			       enum sw_code_kind kind)
{
	struct sw_profile_object object = { .kind = kind };

	object.path = add_text(profile, path);
	object.build_id = add_text(profile, build_id);
	return sw_intern(&profile->objects, &object, sizeof(object));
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
	uint32_t object = sw_profile_add_object(profile, "", NULL, SW_CODE_NOTE);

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
	struct sw_profile_sample sample = { .pid = owner->pid,
					    .tid = owner->tid,
					    .stack = stack,
					    .count = count,
					    .weight = weight };
	int64_t total_count, total_weight, nanoseconds;

	if (__builtin_add_overflow(profile->count, count, &total_count) ||
	    __builtin_add_overflow(profile->weight, weight, &total_weight) ||
	    __builtin_mul_overflow(total_weight, profile->period, &nanoseconds))
		return false;
	profile->count = (uint64_t)total_count;
	profile->weight = (uint64_t)total_weight;
	sample.process = add_text(profile, owner->process);
	if (owner->tid) {
		char *thread = sw_asprintf("%s (%" PRIu32 ")", owner->thread, owner->tid);

		sample.thread = add_text(profile, thread);
		free(thread);
	}
	*SW_PUSH(profile->samples) = sample;
	return true;
}
