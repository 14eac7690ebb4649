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

#if defined(CONFIG_X86_64)
#define SW_CPU_REGISTERS "../../cpu/x86/registers.h"
#define SW_CPU_KERNEL "../../cpu/x86/rules_64.c"
#elif defined(CONFIG_X86_32)
#define SW_CPU_REGISTERS "../../cpu/x86/registers.h"
#define SW_CPU_KERNEL "../../cpu/x86/rules_32.c"
#elif defined(CONFIG_ARM64)
#define SW_CPU_REGISTERS "../../cpu/arm64/registers.h"
#define SW_CPU_KERNEL "../../cpu/arm64/rules.c"
#elif defined(CONFIG_ARM)
#define SW_CPU_REGISTERS "../../cpu/arm/registers.h"
#define SW_CPU_KERNEL "../../cpu/arm/rules.c"
#endif

#include "../../peek.h"
#include SW_CPU_REGISTERS
#include "../../objects.c"
#include "../../build_id.c"
#include "../../kernel/unexported.c"
#include "../../kernel/modules.c"
#include "../../kernel/code.c"
#include "../../kernel/stacks.c"
#include SW_CPU_KERNEL
#include "../../kernel/return_hooks.c"
#include "../../kernel/walk.c"
#include "../../user/vma.c"
#include "../../user/page_cache.c"
#include "../../user/path.c"
#include "../../user/files.c"
#include "../../late/queue.c"
#include "../../late/channel.c"
#include "../../late/hold.c"
#include "../../late/helper.c"
#include "../../user/mappings.c"
#include "../../user/return_hooks.c"
#include "../../user/walk.c"
#include "../../symbolize.c"
#include "../format.c"
#include "../../warnings.c"
#include "../../stacks.c"
#include "../stock_api.c"
#include "../script_api.c"
#include "../../ids/ids.c"
#include "../../ids/print.c"
#include "../../ids/export.c"
#include "../drain.c"
#include "../session.c"
#endif
