/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A thread that sleeps when a profile starts never passes through the scheduler for it, and may not
 * until the end: a deadlock is all such threads. So their stacks are read from /proc, which stops
 * nobody. That gives only pc and sp, which is enough for most frames.
 */
#ifndef SW_PROFILE_SOURCES_SLEEPERS_H
#define SW_PROFILE_SOURCES_SLEEPERS_H

#include "profile/sources/tasks.h"

/* Records a sleep for each such thread of the request. The source must be reporting wake-ups. */
void sw_record_sleepers(struct sw_tasks *tasks, const struct sw_profile_request *request);

#endif
