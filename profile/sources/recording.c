/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/recording.h"

#include "languages/python/python.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

void sw_recording_init(struct sw_recording *recording, const char *measure,
		       struct sw_profile_view view)
{
	*recording = (struct sw_recording){ .view = view, .namer.profile = &recording->profile };
	sw_profile_init(&recording->profile, measure, "samples");
}

void sw_recording_deinit(struct sw_recording *recording)
{
	sw_unit_namer_deinit(&recording->namer);
	sw_profile_deinit(&recording->profile);
	sw_profile_account_deinit(&recording->account);
	sw_interner_deinit(&recording->texts);
	sw_interner_deinit(&recording->sites);
	sw_interner_deinit(&recording->samples);
	sw_interner_deinit(&recording->tids);
	sw_stack_tree_deinit(&recording->stacks);
	sw_interner_deinit(&recording->scripts);
	free(recording->script_units.items);
	free(recording->units.items);
	free(recording->totals.items);
	free(recording->sleeps.items);
}

const char *sw_recorded_text(struct sw_recording *recording, const char *text)
{
	return text ? sw_keep_text(&recording->texts, text) : NULL;
}

uint32_t sw_record_unit(struct sw_recording *recording, struct sw_unit unit)
{
	unit.build_id = sw_recorded_text(recording, unit.build_id);
	unit.section = sw_recorded_text(recording, unit.section);
	unit.path = sw_recorded_text(recording, unit.path);
	*SW_PUSH(recording->units) = unit;
	return (uint32_t)recording->units.count - 1;
}

uint32_t sw_record_script(struct sw_recording *recording, const char *path)
{
	const uint32_t number = sw_intern_text(&recording->scripts, path);

	if (number == recording->script_units.count)
		*SW_PUSH(recording->script_units) = sw_record_unit(
			recording, (struct sw_unit){ .kind = SW_UNIT_PYTHON, .path = path });
	return recording->script_units.items[number];
}

struct sw_recorded_stack *sw_record_root(struct sw_recording *recording, const char *gap)
{
	const char *kept = sw_recorded_text(recording, gap);
	struct sw_recorded_stack *root =
		sw_stack_callee(&recording->stacks, NULL, (uintptr_t)kept, sizeof(*root));

	root->gap = kept;
	return root;
}

struct sw_recorded_stack *sw_record_call(struct sw_recording *recording,
					 struct sw_recorded_stack *caller, uint32_t unit,
					 struct sw_unit_site site)
{
	const char *symbol = sw_recorded_text(recording, site.symbol);
	const uint64_t key[] = { site.offset, (uint64_t)unit << 1 | site.inexact,
				 (uintptr_t)symbol };
	struct sw_recorded_stack *callee =
		sw_stack_callee(&recording->stacks, caller,
				sw_intern(&recording->sites, key, sizeof(key)), sizeof(*callee));

	callee->gap = caller->gap;
	callee->unit = unit;
	callee->site = (struct sw_unit_site){ site.offset, symbol, site.inexact };
	return callee;
}

bool sw_record_sample(struct sw_recording *recording, struct sw_recorded_sample sample,
		      uint64_t count, uint64_t weight)
{
	struct sw_sample_total *total;
	uint32_t number;

	if (count > INT64_MAX - recording->taken || weight > INT64_MAX)
		return false;
	sample.user = recording->view.omits_user ? NULL : sample.user;
	sample.kernel = recording->view.omits_kernel ? NULL : sample.kernel;
	number = sw_intern(&recording->samples, &sample, sizeof(sample));
	if (number == recording->totals.count)
		*SW_PUSH(recording->totals) = (struct sw_sample_total){ 0 };
	total = &recording->totals.items[number];
	if (weight > INT64_MAX - total->weight)
		return false;
	total->count += count;
	total->weight += weight;
	recording->taken += count;
	return true;
}

static struct sw_sleep *sleep_of(struct sw_recording *recording, uint32_t tid)
{
	const uint32_t number = sw_intern(&recording->tids, &tid, sizeof(tid));

	if (number == recording->sleeps.count)
		*SW_PUSH(recording->sleeps) = (struct sw_sleep){ 0 };
	return &recording->sleeps.items[number];
}

void sw_record_sleep(struct sw_recording *recording, struct sw_recorded_sample sample,
		     uint64_t time, bool was_found_asleep)
{
	struct sw_sleep *sleep = sleep_of(recording, sample.tid);

	if (sleep->since && !(sleep->was_found_asleep && time <= sleep->since))
		sw_tally_add(&recording->account.lost, "a missed wake-up", 1);
	*sleep = (struct sw_sleep){ sample, time, was_found_asleep };
}

static void end_sleep(struct sw_recording *recording, struct sw_sleep *sleep, uint64_t time)
{
	if (sleep->since)
		sw_record_sample(recording, sleep->sample, 1,
				 time > sleep->since ? time - sleep->since : 0);
	sleep->since = 0;
}

void sw_record_wake(struct sw_recording *recording, uint32_t tid, uint64_t time)
{
	struct sw_sleep *sleep = sleep_of(recording, tid);

	if (!sleep->was_found_asleep || time > sleep->since)
		end_sleep(recording, sleep, time);
}

void sw_record_exit(struct sw_recording *recording, uint32_t tid)
{
	uint32_t number;

	if (sw_interner_find(&recording->tids, &tid, sizeof(tid), &number))
		recording->sleeps.items[number].since = 0;
}

void sw_end_sleeps(struct sw_recording *recording, uint64_t time)
{
	for (size_t i = 0; i < recording->sleeps.count; i++)
		end_sleep(recording, &recording->sleeps.items[i], time);
}

static uint32_t location_of(struct sw_recording *recording, struct sw_recorded_stack *node,
			    uint32_t pid, uint64_t time)
{
	if (!node->has_location && !node->stack.caller) {
		char *note = sw_asprintf("[incomplete: %s]", node->gap);

		node->location = sw_profile_add_note(&recording->profile, note);
		node->has_location = true;
		free(note);
	} else if (!node->has_location) {
		struct sw_unit *unit = &recording->units.items[node->unit];

		node->location = sw_name_site(&recording->namer, unit, &node->site, pid, time);
		node->has_location = unit->kind != SW_UNIT_ANONYMOUS;
	}
	return node->location;
}

/* Null for a root. */
static const struct sw_unit *unit_of(const struct sw_recording *recording,
				     const struct sw_recorded_stack *node)
{
	return node->stack.caller ? &recording->units.items[node->unit] : NULL;
}

static bool is_interpreters_own(const struct sw_unit *unit)
{
	return unit && unit->kind == SW_UNIT_USER && unit->path &&
	       sw_python_owns_file(basename(unit->path));
}

/* The profile's stack in which `caller` called the frames of a recorded one. */
static uint32_t append_stack(struct sw_recording *recording, uint32_t caller,
			     struct sw_recorded_stack *leaf, uint32_t pid, uint64_t time)
{
	void **path = sw_stack_path(leaf);
	bool has_python = false;

	for (size_t i = 1; leaf && path[i]; i++)
		has_python |= unit_of(recording, path[i])->kind == SW_UNIT_PYTHON;
	/* The root shows only if it has a gap to report. */
	for (size_t i = leaf && !leaf->gap; path[i]; i++)
		if (!has_python || !is_interpreters_own(unit_of(recording, path[i])))
			caller = sw_profile_add_call(&recording->profile, caller,
						     location_of(recording, path[i], pid, time));
	free(path);
	return caller;
}

static const char *gap_of(const struct sw_recording *recording,
			  const struct sw_recorded_sample *sample)
{
	if (sample->user && sample->user->gap)
		return sample->user->gap;
	if (sample->kernel)
		return sample->kernel->gap;
	return sample->user || recording->view.omits_user || recording->view.omits_kernel
		       ? NULL
		       : "no stack";
}

void sw_recording_finish(struct sw_recording *recording)
{
	for (uint32_t i = 0; i < recording->samples.count; i++) {
		const struct sw_recorded_sample *sample = sw_interned(&recording->samples, i);
		const struct sw_sample_owner owner = { sample->process, sample->thread, sample->pid,
						       sample->tid, false };
		const struct sw_sample_total total = recording->totals.items[i];
		uint32_t stack =
			append_stack(recording, 0, sample->user, sample->pid, sample->jit_time);

		stack = append_stack(recording, stack, sample->kernel, SW_KERNEL_PID, 0);
		if (!sw_profile_add_sample(&recording->profile, &owner, stack, total.count,
					   total.weight))
			sw_tally_add(&recording->account.lost, "damaged record", total.count);
		else if (gap_of(recording, sample))
			sw_tally_add(&recording->account.incomplete, gap_of(recording, sample),
				     total.count);
	}
}

void sw_begin_recording(struct sw_recording *recording, uint64_t time)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	recording->profile.start_time =
		(uint64_t)now.tv_sec * SW_NANOSECONDS_A_SECOND + (uint64_t)now.tv_nsec;
	recording->part_start = time;
}

void sw_end_recording(struct sw_recording *recording, uint64_t time)
{
	if (recording->part_start && time > recording->part_start)
		recording->profile.duration = time - recording->part_start;
}

void sw_end_part(struct sw_recording *recording, uint64_t sleep_time)
{
	struct sw_profile *profile = &recording->profile;

	for (size_t i = 0; i < recording->sleeps.count; i++) {
		struct sw_sleep *sleep = &recording->sleeps.items[i];

		if (!sleep->since || sleep->since >= sleep_time)
			continue;
		end_sleep(recording, sleep, sleep_time);
		sleep->since = sleep_time;
	}
	sw_recording_finish(recording);
	profile->duration = recording->parts.length;
	recording->parts.take(recording->parts.context, profile);
	profile->start_time += profile->duration;
	recording->part_start += profile->duration;
	sw_profile_drop_samples(profile);
	sw_forget_jit_names(&recording->namer.jits);
	sw_interner_deinit(&recording->samples);
	recording->samples = (struct sw_interner){ 0 };
	recording->totals.count = 0;
}
