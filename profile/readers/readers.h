/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A reader turns a stored profile, ours or another tool's, back into the model. All bytes are
 * untrusted.
 */
#ifndef SW_PROFILE_READERS_READERS_H
#define SW_PROFILE_READERS_READERS_H

#include "profile/profile.h"

#include <stdio.h>

/*
 * These fill a profile that is new, and return null or a problem to free. The first takes either
 * format, compressed or not, and warns under `name`.
 */
char *sw_read_stored_profile(FILE *in, const char *name, struct sw_profile *profile);
char *sw_read_folded(char *text, size_t size, const char *name, struct sw_profile *profile);
char *sw_read_pprof(const void *bytes, size_t size, struct sw_profile *profile);

/* Takes it off the end of a text. False if it is not there, or is all of the text. */
bool sw_cut_suffix(char *text, const char *suffix);

#endif
