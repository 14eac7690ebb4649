/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/merge.h"

#include "util/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define TOO_LARGE "its weights add up to more than can be counted"

/* What is known of a location of the source. */
struct known_location {
	uint32_t copy; /* its number in the result plus 1, or 0 */
	bool is_judged, has_function;
};

struct merger {
	struct sw_profile *to;
	const struct sw_profile *from;
	const struct sw_selection *selection;
	struct known_location *locations;
	struct sw_profile_path path;
	bool takes_counts; /* as the weights */
	uint64_t scale;
};

/* `operator[]` is no pattern for itself. */
bool sw_name_matches(const char *pattern, const char *name)
{
	return !strcmp(pattern, name) || !fnmatch(pattern, name, 0);
}

static bool matches(const struct sw_patterns *patterns, const char *name, uint32_t id)
{
	uint64_t number;

	for (size_t i = 0; i < patterns->count; i++)
		if (sw_name_matches(patterns->items[i], name) ||
		    (id && sw_parse_number(patterns->items[i], 10, UINT32_MAX, &number) &&
		     number == id))
			return true;
	return !patterns->count;
}

static bool has_function(struct merger *merger, uint32_t number)
{
	const struct sw_profile_location *location = sw_profile_location(merger->from, number);
	struct known_location *known = &merger->locations[number];

	for (unsigned i = 0; !known->is_judged && i < location->frame_count; i++)
		known->has_function |=
			matches(&merger->selection->functions,
				sw_profile_text(merger->from, location->frames[i].function), 0);
	known->is_judged = true;
	return known->has_function;
}

static bool is_selected(struct merger *merger, const struct sw_profile_sample *sample)
{
	const struct sw_selection *selection = merger->selection;

	if (!matches(&selection->processes, sw_profile_text(merger->from, sample->process),
		     sample->pid) ||
	    !matches(&selection->threads, sw_profile_text(merger->from, sample->thread),
		     sample->tid))
		return false;
	for (size_t i = 0; selection->functions.count && i < merger->path.count; i++)
		if (has_function(merger, merger->path.items[i]))
			return true;
	return !selection->functions.count;
}

static uint32_t copy_location(struct merger *merger, uint32_t number)
{
	const struct sw_profile *from = merger->from;
	const struct sw_profile_location *location = sw_profile_location(from, number);
	const struct sw_profile_object *object = sw_profile_object(from, location->object);
	struct sw_site site;

	if (merger->locations[number].copy)
		return merger->locations[number].copy - 1;
	site.count = 0;
	for (unsigned i = merger->selection->omits_inlined ? location->frame_count - 1U : 0;
	     i < location->frame_count; i++) {
		const struct sw_profile_frame *frame = &location->frames[i];

		site.frames[site.count++] =
			(struct sw_source_frame){ .function =
							  sw_profile_text(from, frame->function),
						  .symbol = sw_profile_text(from, frame->symbol),
						  .file = sw_profile_text(from, frame->file),
						  .line = frame->line };
	}
	merger->locations[number].copy =
		1 + sw_profile_add_location(
			    merger->to,
			    sw_profile_add_object(merger->to, sw_profile_text(from, object->path),
						  sw_profile_text(from, object->build_id),
						  object->kind, object->code),
			    location->offset, location->inexact, &site);
	return merger->locations[number].copy - 1;
}

static uint32_t kind_at(const struct merger *merger, size_t depth)
{
	const struct sw_profile *from = merger->from;

	return sw_profile_object(from, sw_profile_location(from, merger->path.items[depth])->object)
		->kind;
}

/* A note is on the side of the frame that follows it. */
static bool is_omitted(const struct merger *merger, size_t depth)
{
	const struct sw_selection *selection = merger->selection;

	if (!selection->omits_kernel && !selection->omits_user)
		return false;
	depth += kind_at(merger, depth) == SW_CODE_NOTE && depth + 1 < merger->path.count;
	return kind_at(merger, depth) == SW_CODE_KERNEL ? selection->omits_kernel
							: selection->omits_user;
}

static bool copy_sample(struct merger *merger, const struct sw_profile_sample *sample)
{
	const struct sw_selection *selection = merger->selection;
	const struct sw_sample_owner owner = { sw_profile_text(merger->from, sample->process),
					       sw_profile_text(merger->from, sample->thread),
					       selection->omits_ids ? 0 : sample->pid,
					       selection->omits_ids ? 0 : sample->tid,
					       selection->is_base };
	uint32_t stack = 0;

	sw_read_profile_path(merger->from, sample, &merger->path);
	if (!is_selected(merger, sample))
		return true;
	for (size_t i = 0; i < merger->path.count; i++)
		if (!is_omitted(merger, i))
			stack = sw_profile_add_call(merger->to, stack,
						    copy_location(merger, merger->path.items[i]));
	return sw_profile_add_sample(merger->to, &owner, stack, sample->count,
				     merger->takes_counts ? sample->count
							  : sample->weight * merger->scale);
}

/* Folded stacks do not say what they count, and are taken for samples of CPU time. */
static bool is_of_samples(const struct sw_profile *profile)
{
	return !strcmp(profile->measure, "cpu") || !strcmp(profile->measure, "samples");
}

static void weigh_by_counts(struct sw_profile *profile)
{
	for (size_t i = 0; i < profile->samples.count; i++)
		profile->samples.items[i].weight = profile->samples.items[i].count;
	profile->weight = profile->count;
	profile->base_weight = profile->base_count;
	profile->measure = "samples";
	profile->unit = "count";
	profile->period = 0;
}

static void weigh_by_nanoseconds(struct sw_profile *profile)
{
	for (size_t i = 0; i < profile->samples.count; i++)
		profile->samples.items[i].weight *= profile->period;
	profile->weight *= profile->period;
	profile->base_weight *= profile->period;
	profile->period = 1;
}

/* False if they measure different things. */
static bool agree_on_weights(struct merger *merger)
{
	const struct sw_profile *from = merger->from;
	struct sw_profile *to = merger->to;

	if (!to->measure) {
		to->measure = sw_keep_text(&to->texts, from->measure);
		to->counted = sw_keep_text(&to->texts, from->counted);
		to->unit = sw_keep_text(&to->texts, from->unit);
		to->period = from->period;
	}
	if (!strcmp(to->measure, from->measure) && !to->period == !from->period) {
		if (to->period != from->period && to->period != 1)
			weigh_by_nanoseconds(to);
		merger->scale = to->period == from->period ? 1 : from->period;
		return from->period || !strcmp(to->unit, from->unit);
	}
	merger->takes_counts = is_of_samples(to) && is_of_samples(from);
	if (merger->takes_counts && to->period)
		weigh_by_counts(to);
	return merger->takes_counts;
}

char *sw_merge_profile(struct sw_profile *to, const struct sw_profile *from,
		       const struct sw_selection *selection)
{
	struct merger merger = { .to = to, .from = from, .selection = selection };
	bool fits = true;

	if (!agree_on_weights(&merger))
		return sw_asprintf("it measures %s, and what came before it %s", from->measure,
				   to->measure);
	merger.locations = sw_calloc(from->locations.count, sizeof(*merger.locations));
	for (size_t i = 0; fits && i < from->samples.count; i++)
		fits = copy_sample(&merger, &from->samples.items[i]);
	free(merger.locations);
	free(merger.path.items);
	if (!selection->is_base) {
		if (from->start_time && (!to->start_time || from->start_time < to->start_time))
			to->start_time = from->start_time;
		to->duration += from->duration;
	}
	return fits ? NULL : sw_asprintf(TOO_LARGE);
}
