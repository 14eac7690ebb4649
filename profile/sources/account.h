/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What is known of a run besides its profile: which samples were lost, and which are not whole. */
#ifndef SW_PROFILE_SOURCES_ACCOUNT_H
#define SW_PROFILE_SOURCES_ACCOUNT_H

#include "util/intern.h"
#include "util/memory.h"

/* A count of samples for each reason. */
struct sw_tally {
	struct sw_interner reasons;
	SW_VECTOR(uint64_t) counts;
	uint64_t total;
};

/* All zeroes to start with. */
struct sw_profile_account {
	struct sw_tally incomplete;
	struct sw_tally lost;
};

void sw_tally_add(struct sw_tally *tally, const char *reason, uint64_t count);
void sw_profile_account_deinit(struct sw_profile_account *account);

/* On standard error. */
void sw_print_account(const struct sw_profile_account *account, uint64_t taken);

/* To be called once a second. On a terminal it keeps to one line, which the second erases. */
void sw_show_progress(uint64_t taken);
void sw_end_progress(void);

#endif
