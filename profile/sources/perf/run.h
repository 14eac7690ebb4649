/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The back end that samples with perf events. It needs no module, and no root for one's own
 * processes. The kernel copies the top of the stack into each sample, and the walk is done here.
 */
#ifndef SW_PROFILE_SOURCES_PERF_RUN_H
#define SW_PROFILE_SOURCES_PERF_RUN_H

#include "profile/sources/recording.h"

/* Finishes the recording. False, after a message, if nothing could be sampled. */
bool sw_sample_with_perf(const struct sw_profile_request *request, struct sw_recording *recording);

#endif
