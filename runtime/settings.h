/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What `stap -D` can set. doc/tapset.md describes each. */
#ifndef SW_SETTINGS_H
#define SW_SETTINGS_H

#ifndef MAXBACKTRACE
#define MAXBACKTRACE 128
#endif

#ifndef STAPWIND_MAX_IDS
#define STAPWIND_MAX_IDS 262144
#endif

#ifndef STAPWIND_MAX_FILES
#define STAPWIND_MAX_FILES 4096
#endif

#ifndef STAPWIND_TABLE_KB
#define STAPWIND_TABLE_KB (256 * 1024)
#endif

#ifndef STAPWIND_WAIT_MS
#define STAPWIND_WAIT_MS 10000
#endif

#ifdef STAPWIND_NO_GUESS
#define SW_GUESSES false
#else
#define SW_GUESSES true
#endif

#ifdef STAPWIND_UNMARKED_GUESSES
#define SW_UNMARKED_GUESSES SW_GUESSES
#else
#define SW_UNMARKED_GUESSES false
#endif

#ifdef STAPWIND_NO_HELPER
#define SW_HELPER false
#else
#define SW_HELPER true
#endif

#if MAXBACKTRACE < 1 || STAPWIND_MAX_IDS < 1 || STAPWIND_MAX_IDS > (1 << 26) || \
	STAPWIND_MAX_FILES < 1 || STAPWIND_MAX_FILES > (1 << 18)
#error "stapwind: MAXBACKTRACE must be positive, STAPWIND_MAX_IDS 1 to 2^26, STAPWIND_MAX_FILES 1 to 2^18"
#endif

#endif
