/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The shape of a function's frame at one instruction: how far sp has come down, and where the
 * caller's registers are saved. It starts from the calling convention, and follows what each
 * instruction does. Unlike the walk's emulator it has no registers or stack to go by, so its result
 * holds for every call, and it gives up at anything that it cannot account for.
 */
#ifndef SW_TRANSLATOR_SOURCES_FRAME_SHAPE_H
#define SW_TRANSLATOR_SOURCES_FRAME_SHAPE_H

#include "runtime/unwind/cpu/cpu.h"

#include <stdbool.h>

/* Places are offsets from the CFA. It has no padding, so equal shapes have equal bytes. */
struct sw_frame_shape {
	sw_s32 sp;
	sw_s32 fp;
	sw_u32 fp_register;		/* SW_NO_REGISTER if none points into the frame */
	sw_u32 lost;			/* a bit for each register that is given up */
	sw_s32 saves[SW_MAX_REGISTERS]; /* 0 while the register itself has the caller's value */
};

void sw_frame_shape_init(const struct sw_cpu *cpu, struct sw_frame_shape *shape);

/* False if the shape after the instruction is unknown. */
bool sw_frame_shape_apply(const struct sw_cpu *cpu, struct sw_frame_shape *shape,
			  const struct sw_instruction *instruction);

/* Whether the frame is gone, as it must be at a return or a tail call. */
bool sw_frame_shape_is_empty(const struct sw_cpu *cpu, const struct sw_frame_shape *shape);

/* Whether the instruction takes sp from the frame pointer, which shows that it is one. */
bool sw_restores_sp(const struct sw_cpu *cpu, const struct sw_instruction *instruction);

void sw_frame_shape_rule(const struct sw_cpu *cpu, const struct sw_frame_shape *shape,
			 bool prefer_fp, struct sw_rule *rule);

#endif
