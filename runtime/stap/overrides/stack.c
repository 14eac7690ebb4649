/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Stands in for SystemTap's stack functions, and joins the script to the runtime. */
#include "stapwind_config.h"

#ifndef SW_STACKS
#include_next <stack.c>
#elif !defined(_STACK_C_)
#define _STACK_C_

#include "../../inspect.h"
#include "../drain.c"
#include "../script_api.c"
#include "../services.c"
#include "../stock_api.c"

#if SW_SAMPLER
#include "../sampler.c"
#else
#define sw_sampler_init() 0
#define sw_sampler_deinit() ((void)0)
#endif

/* Last, as it redefines some of SystemTap's names for the generated code that follows. */
#include "../session.c"
#endif
