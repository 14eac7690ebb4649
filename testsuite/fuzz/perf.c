/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The input is a perf.data file. Its samples are walked, named and written. */
#include "fuzz.h"

#include "profile/sources/perf/data.h"
#include "profile/writers/writers.h"

#include <stdlib.h>

void fuzz(struct input input)
{
	FILE *in = fmemopen((void *)input.bytes, input.size, "r");
	struct sw_recording recording;
	enum sw_reading reading;

	sw_recording_init(&recording, "cpu", (struct sw_profile_view){ 0 });
	reading = sw_read_perf_data(in, "input", "files", &recording);
	assert(reading != SW_READ_NOTHING || !recording.profile.count);
	assert(recording.profile.count == recording.taken);
	assert(recording.account.incomplete.total <= recording.profile.count);
	sw_write_pprof(&recording.profile, stdout);
	sw_recording_deinit(&recording);
	fclose(in);
}
