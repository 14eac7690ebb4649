/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The kernel's high-resolution timers. */
#ifndef SW_COMPAT_TIMERS_H
#define SW_COMPAT_TIMERS_H

#include <linux/hrtimer.h>

#include "stapwind_features.h"

static inline void sw_timer_init(struct hrtimer *timer,
				 enum hrtimer_restart (*fire)(struct hrtimer *),
				 enum hrtimer_mode mode)
{
#ifdef SW_HAVE_HRTIMER_SETUP
	hrtimer_setup(timer, fire, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = fire;
#endif
}

#endif
