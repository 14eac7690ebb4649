/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Keeps the -c command and its descendants from running new code until it has its table. They wait
 * on their way back to user mode from exec or mmap, where they hold no lock, and for no longer than
 * STAPWIND_WAIT_MS.
 */
#ifndef SW_LATE_HOLD_H
#define SW_LATE_HOLD_H

#include "../user/vma.h"

/* Is the current task the script's target, or one of its descendants? */
static bool sw_descends_from_target(void);

/* Has the current task wait for this mapping, whose file it holds. Safe in a kprobe's handler. */
static void sw_hold_current(const struct sw_vma *vma);

/* Runs in stapio, whose child the target is with -c but not with -x. */
static void sw_hold_init(void);

/* No hold may be added any more, and the helper must be absent, so that none waits. */
static void sw_hold_deinit(void);

#endif
