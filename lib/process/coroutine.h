/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * makecontext gives a coroutine's first function a return address inside glibc. That is the end of
 * the coroutine's stack, but glibc's unwind data does not always say so. The library learns the
 * address at start-up, so that walks can stop there.
 */
#ifndef SW_LIB_PROCESS_COROUTINE_H
#define SW_LIB_PROCESS_COROUTINE_H

#include "lib/cpu/native.h"

/* 0 before the constructors have run, and where glibc's unwind data marks it well enough. */
extern uintptr_t sw_coroutine_end __attribute__((__visibility__("hidden")));

#endif
