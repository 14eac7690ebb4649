/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The profiler's kernel module. It is built once for a kernel, and kept in Stapwind's cache. */
#ifndef SW_PROFILE_SOURCES_STAP_MODULE_H
#define SW_PROFILE_SOURCES_STAP_MODULE_H

/*
 * Its path, to free; or null, after a message. `installation` is a text that changes whenever
 * Stapwind's files do. `folder` is an empty one to build in, where the module may be left.
 */
char *sw_profiler_module(const char *installation, const char *folder);

#endif
