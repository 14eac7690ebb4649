/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Waits at the end of a script until its output has been read. stapio stops reading once the module
 * has ended, or a fixed time later, and loses the rest; and scripts print their stacks in `probe
 * end`. May sleep.
 */
#ifndef SW_STAP_DRAIN_H
#define SW_STAP_DRAIN_H

/* No probe may run any more. Ctrl-C ends the wait, as does a stuck reader; a warning says so. */
static void sw_drain_output(void);

#endif
