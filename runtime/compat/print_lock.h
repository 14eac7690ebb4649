/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The lock on a CPU's buffer of printed text, which SystemTap has had since 4.5. */
#ifndef SW_COMPAT_PRINT_LOCK_H
#define SW_COMPAT_PRINT_LOCK_H

#include "stapwind_features.h"

#ifdef SW_STAP_HAS_PRINT_LOCK
#define sw_lock_printing _stp_print_trylock_irqsave
#define sw_unlock_printing _stp_print_unlock_irqrestore
#else
#define sw_lock_printing(interrupts) ((void)(interrupts), true)
#define sw_unlock_printing(interrupts) ((void)(interrupts))
#endif

#endif
