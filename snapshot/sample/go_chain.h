/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A sample copies one stack, and Go leaves a goroutine's for the system stack all the time. But it
 * keeps frame records, which the kernel followed at the moment of the sample. Their return
 * addresses continue a walk exactly, if the tables show that no function is missing between them.
 * For x86_64.
 */
#ifndef SW_SNAPSHOT_SAMPLE_GO_CHAIN_H
#define SW_SNAPSHOT_SAMPLE_GO_CHAIN_H

#include "snapshot/sample/sample.h"

/*
 * Replaces all but the first `exact` frames (1 or more, with their sps) with those up to the
 * goroutine's start. False if the chain does not lead there, and then nothing has changed.
 */
bool sw_finish_by_go_chain(const struct sw_sample *sample, struct sw_frames *frames, unsigned exact,
			   unsigned limit);

#endif
