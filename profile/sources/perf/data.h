/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads what `perf record` writes, to a file or a pipe, compressed or not. */
#ifndef SW_PROFILE_SOURCES_PERF_DATA_H
#define SW_PROFILE_SOURCES_PERF_DATA_H

#include "profile/sources/recording.h"

#include <stdio.h>

enum sw_reading {
	SW_READ_WHOLE,
	SW_READ_IN_PART, /* the recording has what came before a cut, or beside the damage */
	SW_READ_NOTHING
};

/* Leaves what it reads in the stream. */
bool sw_starts_as_perf_data(FILE *in);

/* Finishes the recording, and says what is wrong under `name`. The sysroot may be null. */
enum sw_reading sw_read_perf_data(FILE *in, const char *name, const char *sysroot,
				  struct sw_recording *recording);

#endif
