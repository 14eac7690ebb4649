/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The files that -o names for a profile, and the options that `profile` and `report` share. */
#ifndef SW_CLI_OUTPUTS_H
#define SW_CLI_OUTPUTS_H

#include "profile/sources/recording.h"

/* For an array of struct option. */
#define SW_VIEW_OPTIONS                                                            \
	{ "threads", no_argument, NULL, 'T' }, { "user", no_argument, NULL, 'U' }, \
	{                                                                          \
		"kernel", no_argument, NULL, 'K'                                   \
	}

#define SW_VIEW_USAGE                                                                    \
	"  --threads       give each thread a box of its own\n"                          \
	"  --user          only user frames\n"                                           \
	"  --kernel        only kernel frames\n"                                         \
	"  -o FILE         the extension picks the format: " SW_PROFILE_EXTENSIONS ".\n" \
	"                  It may be repeated."

/* All zeroes is none. Its owner frees `paths.items`. */
struct sw_profile_outputs {
	SW_VECTOR(const char *) paths;
	struct sw_profile_view view;
	bool shows_threads;
};

/* False if the option is none of these. */
bool sw_take_output_option(struct sw_profile_outputs *outputs, int option, const char *value);

/* These return an exit status. The first is for before any work, and writes nothing. */
int sw_check_outputs(const struct sw_profile_outputs *outputs, const char *command);
int sw_write_outputs(const struct sw_profile_outputs *outputs, struct sw_profile *profile,
		     uint64_t number);

/*
 * With a number, the files are those of a series: a.pb.gz becomes a.000001.pb.gz. This gives the
 * highest that exists.
 */
uint64_t sw_last_number_in_series(const struct sw_profile_outputs *outputs);

void sw_print_hints(const struct sw_interner *hints);

#endif
