/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Before SystemTap 5.4, generated code has these two names without their prefix. It gained the
 * prefix when the kernel took the first, so on such a kernel only the new names can be in use.
 */
#ifndef SW_COMPAT_CONTEXT_NAMES_H
#define SW_COMPAT_CONTEXT_NAMES_H

#include "stapwind_features.h"

#ifndef SW_HAVE_UNWIND_CACHE
#define unwind_cache stp_unwind_cache
#define unwind_context stp_unwind_context
#endif

#endif
