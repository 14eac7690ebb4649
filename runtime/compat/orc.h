/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The layout of the running kernel's ORC, from the numbers in its own headers. */
#ifndef SW_COMPAT_ORC_H
#define SW_COMPAT_ORC_H

#include <asm/orc_types.h>
#include <linux/objtool.h>

#include "../../formats/orc.h"

#ifdef ORC_TYPE_END_OF_STACK
#define SW_ORC_HAS_END_TYPE true
#define SW_ORC_TYPE_OF_PT_REGS ORC_TYPE_REGS
#else
#define SW_ORC_HAS_END_TYPE false
#define SW_ORC_TYPE_OF_PT_REGS UNWIND_HINT_TYPE_REGS
#endif

static const struct sw_orc_layout sw_live_orc_layout = {
	.bases = {
		[ORC_REG_UNDEFINED] = SW_ORC_UNDEFINED,
		[ORC_REG_PREV_SP] = SW_ORC_CFA,
#ifdef ORC_REG_AX
		[ORC_REG_AX] = SW_ORC_AX,
#endif
		[ORC_REG_DX] = SW_ORC_DX,
		[ORC_REG_DI] = SW_ORC_DI,
		[ORC_REG_BP] = SW_ORC_BP,
		[ORC_REG_SP] = SW_ORC_SP,
		[ORC_REG_R10] = SW_ORC_R10,
		[ORC_REG_R13] = SW_ORC_R13,
		[ORC_REG_BP_INDIRECT] = SW_ORC_BP_INDIRECT,
		[ORC_REG_SP_INDIRECT] = SW_ORC_SP_INDIRECT,
	},
	.has_end_type = SW_ORC_HAS_END_TYPE,
};

#endif
