/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A program under qemu-user, driven through the emulator's gdb stub. It fills in `tracee`. */
#ifndef TEST_REMOTE_H
#define TEST_REMOTE_H

#include "../stepper/tracee.h"

#define REMOTE_TRAP 5 /* signals have gdb's numbers */

/* `command` is what follows qemu's own options. The socket is made at `path`. */
void remote_start(const struct sw_cpu *cpu, const char *path, char **command);

/* These return the signal that stopped the program, or 0 if it has exited with success. */
int remote_step(int signal);
int remote_run_to(sw_addr address);

#endif
