/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Functions that no compiler would write. See odd_frames.h. */
	.text
	.macro	function name
	.globl	\name
	.type	\name, %function
\name:
	.endm

#if defined(__x86_64__)
#include "odd_frames_x86_64.inc"
#elif defined(__i386__)
#include "odd_frames_i386.inc"
#elif defined(__aarch64__)
#include "odd_frames_aarch64.inc"
#else
#include "odd_frames_arm.inc"
#endif

	.section .note.GNU-stack, "", %progbits
