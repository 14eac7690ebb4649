/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Stapwind's folder in the user's cache, for late tables and the profiler's module. */
#ifndef SW_UTIL_CACHE_H
#define SW_UTIL_CACHE_H

/* Opens the cache's folder and removes entries that have long gone unused. -1 if there is none. */
int sw_open_cache(void);

#endif
