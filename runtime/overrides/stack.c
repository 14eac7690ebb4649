/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Stands in for SystemTap's stack functions. The runtime is part of the script's one unit, and
 * each of its files uses only those above it here.
 */
#include "stapwind_config.h"

#ifndef SW_STACKS
#include_next <stack.c>
#elif !defined(_STACK_C_)
#define _STACK_C_

#include "../peek.h"
#include "../objects.c"
#include "../kernel/unexported.c"
#include "../kernel/modules.c"
#include "../kernel/rules.c"
#include "../kernel/return_hooks.c"
#include "../kernel/walk.c"
#include "../user/vma.c"
#include "../user/page_cache.c"
#include "../user/path.c"
#include "../user/build_id.c"
#include "../user/files.c"
#include "../late/queue.c"
#include "../late/channel.c"
#include "../late/hold.c"
#include "../late/helper.c"
#include "../user/mappings.c"
#include "../user/return_hooks.c"
#include "../user/walk.c"
#include "../places.c"
#include "../format.c"
#include "../warnings.c"
#include "../stacks.c"
#include "../stock_api.c"
#include "../script_api.c"
#include "../ids.c"
#include "../id_print.c"
#include "../id_export.c"
#include "../session.c"
#endif
