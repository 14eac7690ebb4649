/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The profiling script (profile.stp) prints its stacks and counts as lines of text, which
 * doc/profile.md lists. This reads them into a profile, and counts the samples that were lost or
 * whose stacks are not whole.
 */
#ifndef SW_PROFILE_SOURCES_STAP_INPUT_H
#define SW_PROFILE_SOURCES_STAP_INPUT_H

#include "profile/profile.h"
#include "util/memory.h"

#include <stdio.h>

/* A count of samples for each reason that they were lost, or incomplete. */
struct sw_tally {
	struct sw_interner reasons;
	SW_VECTOR(uint64_t) counts;
	uint64_t total;
};

/* What is known of a run besides its profile. All zeroes to start with. */
struct sw_profile_account {
	struct sw_tally incomplete;
	struct sw_tally lost;
	bool ended; /* the script got to its last record */
	uint64_t damaged_lines;
	uint64_t first_damaged_line;
};

void sw_profile_account_deinit(struct sw_profile_account *account);

/* A line that makes no sense costs only the samples that depend on it. */
void sw_read_profile(FILE *in, struct sw_profile *profile, struct sw_profile_account *account);

/* Reads a whole number from 0 to `max`, and nothing else: no sign, no space. */
bool sw_parse_number(const char *text, int base, uint64_t max, uint64_t *number);

#endif
