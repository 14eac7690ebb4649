/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Where the first function of a coroutine from makecontext returns to. */
#ifndef SW_LIB_PROCESS_COROUTINE_H
#define SW_LIB_PROCESS_COROUTINE_H

#include "lib/cpu/native.h"

/* 0 before the constructors have run, and where glibc's unwind data marks it well enough. */
extern uintptr_t sw_coroutine_end __attribute__((__visibility__("hidden")));

#endif
