/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Distributions name their packages differently. This finds out which one the machine runs, from
 * os-release, and words the commands that `stapwind doctor` recommends. It knows Debian, Ubuntu,
 * Fedora and RHEL, and those that declare themselves like one of them.
 */
#ifndef SW_CLI_SETUP_DISTRIBUTION_H
#define SW_CLI_SETUP_DISTRIBUTION_H

/* A test may put the machine's files below a folder of its own. */
#ifndef SW_MACHINE_ROOT
#define SW_MACHINE_ROOT ""
#endif

enum sw_kernel_part { SW_KERNEL_HEADERS, SW_KERNEL_DEBUG_INFO };

/* How to install packages that have the same names everywhere. From malloc. */
char *sw_install_advice(const char *packages);

/* The same for a part of a kernel. Null if the release is not one of this distribution's. */
char *sw_kernel_install_advice(const char *release, enum sw_kernel_part part);

#endif
