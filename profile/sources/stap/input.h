/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The profiler's module prints its stacks and samples as lines of text, which doc/profile.md lists.
 * This reads them into a recording as they come.
 */
#ifndef SW_PROFILE_SOURCES_STAP_INPUT_H
#define SW_PROFILE_SOURCES_STAP_INPUT_H

#include "profile/sources/recording.h"

struct sw_definition {
	uint64_t id;
	struct sw_recorded_stack *stack; /* null for a unit */
	uint32_t unit;
};

/* Start from all zeroes and a recording. */
struct sw_stap_reader {
	struct sw_recording *recording;
	bool is_ready; /* the sampling has begun */
	bool has_ended;
	uint64_t command_pid; /* if the command has outlived the profile */
	uint64_t lines, damaged_lines, first_damaged_line;
	uint64_t received; /* samples that were read, or that a record has counted as lost */
	uint64_t latest_time;
	struct sw_recorded_sample thread; /* what is known of the next sample's */
	struct sw_interner unit_keys;
	SW_VECTOR(uint32_t) units; /* for each of those */
	struct sw_interner places;
	SW_VECTOR(struct sw_definition)
	definitions; /* for each place, the last id that was given there */
};

/*
 * Takes a line without its newline, and changes it. One that makes no sense costs only the samples
 * that depend on it.
 */
void sw_read_stap_record(struct sw_stap_reader *reader, char *line);

void sw_stap_reader_deinit(struct sw_stap_reader *reader);

#endif
