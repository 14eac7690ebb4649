/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The readers of text. The input is a reader's number, a parameter and the text. */
#include "fuzz.h"

#include "cli/pass/stap_symbols.h"
#include "cli/profile_input.h"
#include "cli/report/jit_names.h"
#include "cli/report/writers.h"

#include <stdlib.h>
#include <string.h>

static void read_profile(struct input input, FILE *in, unsigned parameter)
{
	static sw_profile_writer *const writers[] = { sw_write_folded, sw_write_svg, sw_write_html,
						      sw_write_pprof };
	struct sw_profile_account account = { 0 };
	struct sw_profile profile;

	sw_profile_init(&profile, "cpu", "samples");
	sw_read_profile(in, &profile, &account);
	assert(profile.samples.count + account.damaged_lines <= input.size);
	assert(account.incomplete.total <= profile.count);
	writers[parameter % SW_COUNT(writers)](&profile, stdout);
	sw_profile_account_deinit(&account);
	sw_profile_deinit(&profile);
}

static void read_perf_map(struct input input, FILE *in, unsigned parameter)
{
	struct sw_jit_names jit;

	(void)in;
	write_input("files/tmp/perf-1.map", input);
	sw_jit_names_init(&jit, "files", 1);
	for (size_t i = 0; i < jit.index.count; i++) {
		const struct sw_indexed_range *range = &jit.index.items[i];
		const char *name = sw_jit_name(&jit, range->start);

		assert(name && *name && !strchr(name, '\n'));
		sw_jit_name(&jit, range->start + parameter);
	}
	sw_jit_names_deinit(&jit);
}

static void read_stap_symbols(struct input input, FILE *in, unsigned parameter)
{
	struct sw_stap_objects objects = { 0 };

	(void)parameter;
	sw_strip_stap_symbols(in, stdout, &objects);
	for (size_t i = 0; i < objects.list.count; i++)
		assert(strlen(objects.list.items[i].name) + strlen(objects.list.items[i].path) <
		       input.size);
	sw_stap_objects_deinit(&objects);
}

void fuzz(struct input input)
{
	static void (*const readers[])(struct input, FILE *, unsigned) = { read_profile,
									   read_perf_map,
									   read_stap_symbols };
	size_t reader = take_number(&input, 1) % SW_COUNT(readers);
	unsigned parameter = (unsigned)take_number(&input, 1);
	FILE *in = fmemopen((void *)input.bytes, input.size, "r");

	readers[reader](input, in, parameter);
	fclose(in);
}
