/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The input is a byte of options and a stored profile, which is then compared with itself. */
#include "fuzz.h"

#include "profile/merge.h"
#include "profile/readers/readers.h"
#include "profile/writers/tables.h"
#include "profile/writers/writers.h"

#include <stdlib.h>

/* Whatever we write, we can read, and it has the same total. */
static void check_round_trip(const struct sw_profile *profile)
{
	struct sw_profile again;
	size_t size = 0;
	char *bytes = NULL, *problem;
	FILE *file = open_memstream(&bytes, &size);

	sw_write_pprof(profile, file);
	fclose(file);
	file = fmemopen(bytes, size, "r");
	sw_profile_init(&again, "cpu", "samples");
	problem = sw_read_stored_profile(file, "again", &again);
	assert(!problem && again.count == profile->count);
	sw_profile_deinit(&again);
	fclose(file);
	free(bytes);
}

static void report(const struct sw_profile *input, unsigned options)
{
	struct sw_selection selection = { .omits_user = options & 1,
					  .omits_inlined = options & 2,
					  .omits_ids = options & 4 };
	struct sw_profile merged;
	char *problem;

	sw_profile_init(&merged, NULL, NULL);
	problem = sw_merge_profile(&merged, input, &selection);
	assert(!problem && merged.count == input->count && merged.weight == input->weight);
	check_round_trip(&merged);
	selection.is_base = true;
	if (options & 8)
		free(sw_merge_profile(&merged, input, &selection));
	merged.shows_threads = options & 16;
	sw_print_functions(&merged, 10, stdout);
	sw_print_neighbours(&merged, "*", 10, stdout);
	sw_print_lines(&merged, "*", 10, stdout);
	(options & 32 ? sw_write_svg : sw_write_folded)(&merged, stdout);
	sw_profile_deinit(&merged);
}

void fuzz(struct input input)
{
	const unsigned options = (unsigned)take_number(&input, 1);
	FILE *in = fmemopen((void *)input.bytes, input.size, "r");
	struct sw_profile profile;
	char *problem;

	sw_profile_init(&profile, "cpu", "samples");
	problem = sw_read_stored_profile(in, "input", &profile);
	if (!problem)
		report(&profile, options);
	free(problem);
	sw_profile_deinit(&profile);
	fclose(in);
}
