/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Calls and their self time, added up by stack into a profile. */
#include "calls/report/views/views.h"

#include <stdlib.h>

struct sum {
	const struct sw_traced_process *process;
	uint64_t pid, stack, calls, self;
};

struct profile_view {
	struct sw_view view;
	FILE *out;
	const struct sw_names *names;
	sw_profile_writer *write;
	struct sw_profile profile;
	struct sw_interner location_keys, sum_keys;
	SW_VECTOR(uint32_t) locations;
	SW_VECTOR(struct sum) sums;
};

static uint32_t location_of(struct profile_view *totals, const struct sw_function *function,
			    bool is_uncertain)
{
	const uint32_t key[] = { function->number, is_uncertain };
	uint32_t number = sw_intern(&totals->location_keys, key, sizeof(key));

	if (number == totals->locations.count) {
		const struct sw_traced_file *file = &totals->names->files.items[function->file];
		const struct sw_site site = { 1,
					      { { .function = function->name,
						  .symbol = function->symbol,
						  .file = function->source } } };
		uint32_t object =
			sw_profile_add_object(&totals->profile, file->path, file->build_id,
					      *file->path ? SW_CODE_USER : SW_CODE_NOTE,
					      sw_symbolizer_code_start(file->symbolizer));

		*SW_PUSH(totals->locations) = sw_profile_add_location(
			&totals->profile, object,
			file->symbolizer
				? sw_symbolizer_offset_of(file->symbolizer, function->address)
				: function->address,
			is_uncertain, &site);
	}
	return totals->locations.items[number];
}

static void open_in_profile(struct sw_view *view, struct sw_traced_thread *thread)
{
	struct profile_view *totals = (struct profile_view *)view;
	struct sw_open_call *call = sw_innermost(thread);

	call->view_data = sw_profile_add_call(
		&totals->profile, thread->calls.count > 1 ? call[-1].view_data : 0,
		location_of(totals, call->function, call->is_uncertain));
}

static void add_to_profile(struct sw_view *view, struct sw_traced_thread *thread, uint64_t time,
			   enum sw_ending ending)
{
	struct profile_view *totals = (struct profile_view *)view;
	const struct sw_open_call *call = sw_innermost(thread);
	const uint64_t key[] = { thread->pid, call->view_data };
	uint32_t number = sw_intern(&totals->sum_keys, key, sizeof(key));

	(void)ending;
	if (number == totals->sums.count)
		*SW_PUSH(totals->sums) = (struct sum){ thread->process, key[0], key[1], 0, 0 };
	totals->sums.items[number].calls += call->is_entered;
	totals->sums.items[number].self += sw_self_time(call, time);
}

static void write_profile(struct sw_view *view, bool is_complete)
{
	struct profile_view *totals = (struct profile_view *)view;

	for (size_t i = 0; is_complete && i < totals->sums.count; i++) {
		const struct sum *sum = &totals->sums.items[i];
		const struct sw_sample_owner owner = { .process = sum->process->name
									  ? sum->process->name
									  : "[process]",
						       .pid = (uint32_t)sum->pid };

		if (sum->calls || sum->self)
			sw_profile_add_sample(&totals->profile, &owner, (uint32_t)sum->stack,
					      sum->calls, sum->self);
	}
	if (is_complete)
		totals->write(&totals->profile, totals->out);
	sw_profile_deinit(&totals->profile);
	sw_interner_deinit(&totals->location_keys);
	sw_interner_deinit(&totals->sum_keys);
	free(totals->locations.items);
	free(totals->sums.items);
	free(totals);
}

struct sw_view *sw_profile_view(FILE *out, const struct sw_names *names, sw_profile_writer *write)
{
	struct profile_view totals = { .view = { .open = open_in_profile,
						 .close = add_to_profile,
						 .finish = write_profile },
				       .out = out,
				       .names = names,
				       .write = write };

	sw_profile_init(&totals.profile, "wall", "calls");
	totals.profile.period = 1;
	return sw_duplicate(&totals, sizeof(totals));
}
