/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Stands in for SystemTap's stack functions. The runtime must see SystemTap's static functions, so
 * it is compiled as part of the script's unit. Its files know each other only by their headers.
 */
#include "stapwind_config.h"

#ifndef SW_STACKS
#include_next <stack.c>
#elif !defined(_STACK_C_)
#define _STACK_C_

#include "../../build_id.c"
#include "../../compat/uprobe_trampolines.c"
#include "../../ids/export.c"
#include "../../ids/ids.c"
#include "../../ids/print.c"
#include "../../ids/units.c"
#include "../../kernel/code.c"
#include "../../kernel/modules.c"
#include "../../kernel/return_hooks.c"
#include "../../kernel/stacks.c"
#include "../../kernel/unexported.c"
#include "../../kernel/walk.c"
#include "../../late/channel.c"
#include "../../late/helper.c"
#include "../../late/hold.c"
#include "../../late/mapping_hook.c"
#include "../../late/queue.c"
#include "../../objects.c"
#include "../../self_check.c"
#include "../../stacks.c"
#include "../drain.c"
#include "../format.c"
#include "../script_api.c"
#include "../stock_api.c"
#include "../../symbolize.c"
#include "../../user/eviction.c"
#include "../../user/file_list.c"
#include "../../user/files.c"
#include "../../user/mappings.c"
#include "../../user/moved_code.c"
#include "../../user/page_cache.c"
#include "../../user/path.c"
#include "../../user/processes.c"
#include "../../user/return_hooks.c"
#include "../../user/vma.c"
#include "../../user/walk.c"
#include "../../warnings.c"

#if defined(CONFIG_X86) && defined(CONFIG_UNWINDER_ORC)
#include "../../cpu/x86/rules_by_orc.c"
#elif defined(CONFIG_X86)
#include "../../cpu/x86/rules_by_fp.c"
#elif defined(CONFIG_ARM64)
#include "../../cpu/arm64/rules.c"
#elif defined(CONFIG_ARM)
#include "../../cpu/arm/rules.c"
#endif

/* Last, as it redefines some of SystemTap's names for the generated code that follows. */
#include "../session.c"
#endif
