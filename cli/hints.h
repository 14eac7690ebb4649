/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Tells the reader of a profile which of its objects lack names or lines, and what would give them.
 */
#ifndef SW_CLI_HINTS_H
#define SW_CLI_HINTS_H

#include "profile/profile.h"

/* Fills profile->hints. Only the few objects that matter most get one. */
void sw_add_hints(struct sw_profile *profile);

#endif
