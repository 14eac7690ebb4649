/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The freestanding code of a script's module. What only other CPUs need is left out, to keep the
 * module small: no descriptor here leads to it.
 */
#include "unwind/cpu/aarch64/descriptor.h"
#include "unwind/cpu/arm/descriptor.h"
#include "unwind/cpu/x86/descriptor.h"
#include "unwind/generated.h"
#include "unwind/guess/guess.h"

#ifdef CONFIG_X86
#define sw_cpu_aarch64() SW_NULL
#define sw_cpu_arm() SW_NULL
#include <stapwind_x86_files.h>
#else
#define sw_cpu_x86_64() SW_NULL
#define sw_cpu_i386() SW_NULL
#define sw_prove_caller(walk, caller, slot) 0
#define sw_guess_caller(walk, caller, slot, method) 0
#define sw_may_be_generated(walk) 0
#define sw_step_in_generated_code(walk, caller, slot) (*(slot) = 0)
#include <stapwind_arm_files.h>
#endif
