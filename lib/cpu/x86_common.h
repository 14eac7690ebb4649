/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The definitions that x86_64 and i386 share: on both, a call pushes its return address and nothing
 * signs it. lib/cpu/native.h says what each is for.
 */
#ifndef SW_LIB_CPU_X86_COMMON_H
#define SW_LIB_CPU_X86_COMMON_H

#include "runtime/unwind/cpu/x86/descriptor.h"

#define SW_HAS_LINK_REGISTER 0
#define SW_CODE_MODE 0
#define SW_CODE_GRAIN 1
#define SW_TLS_IS_ABOVE_DESCRIPTOR 0
#define SW_ASM_MODE ""

SW_INLINE sw_addr sw_without_signature(sw_addr return_address)
{
	return return_address;
}

#define SW_CONTEXT_PLACE(place) (offsetof(mcontext_t, gregs) + (place) * sizeof(greg_t))

#endif
