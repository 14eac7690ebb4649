/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Stands in for SystemTap's unwinder. It comes before struct context, which embeds our state. */
#include "stapwind_config.h"

#if defined(SW_STACKS)
#include "../../compat/context_names.h"
#include "../../walker.h"
#elif defined(SW_SUPPORTED)
/* -DSTP_USE_DWARF_UNWINDER on a script that takes no stack. */
#include <unwind/unwind.h>
#else
#include_next <unwind.c>
#endif
