/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A kernel module in miniature: two text sections, CFI, and ORC entries out of order. */
#define SP_INDIRECT 9
/* LAYOUT is the Linux release whose numbers are used. */
#ifndef LAYOUT
#define LAYOUT 601
#endif
#if LAYOUT >= 701
#define SP 3
#define CFA 8
#else
#define SP 5
#define CFA 1
#endif
#if LAYOUT >= 604
#define CALL 2
#define PT_REGS 3
#define END 1
#else
#define CALL 0
#define PT_REGS 1
#define END (4 << (LAYOUT / 603))
#endif

	.macro orc where, base, offset, type=CALL, fp_offset=0
	.pushsection .orc_unwind_ip, "a"
	.long \where - .
	.section .orc_unwind, "a"
	.short \offset, \fp_offset
	.byte \base | ((\fp_offset != 0) & (CFA << 4)), \type
	.popsection
	.endm

	.cfi_sections .debug_frame
	.text
	.type local_function, @function
local_function:
	.cfi_startproc
	.cfi_def_cfa_offset 16
	.cfi_offset rbx, -16
agreed:	nop
switched:
	nop
other_fp:
	nop
undefined:
	nop
	.cfi_endproc
	.size local_function, . - local_function
	.globl entry_code
	.type entry_code, @function
entry_code:
	nop
entry_label:
	nop
	.size entry_code, . - entry_code
.Lend:

	.section .init.text, "ax"
	.globl init_module
	.type init_module, @function
init_module:
	nop
	.size init_module, 1

	.data
	.type counter, @object
counter:
	.long 0
	.size counter, 4

	orc init_module, SP, 24
	orc .Lend, 0, 0
	orc entry_label, 0, 0, END
	orc entry_code, SP, 0, PT_REGS
	orc entry_code, 0, 0
	orc undefined, 0, 0
	orc other_fp, SP, 16, fp_offset=-16
	orc switched, SP_INDIRECT, 16
	orc agreed, SP, 16
#if LAYOUT == 701
	.section .orc_header, "a"
	.byte 0x13, 0x7c, 0x36, 0xad, 0x76, 0x27, 0xc4, 0xdd, 0x55, 0x93
	.byte 0x21, 0x76, 0xbb, 0x0e, 0xcd, 0xbd, 0x50, 0x41, 0xfc, 0x82
#elif defined(NEWER)
	.section .orc_header, "a"
	.skip 20
#endif
	.section .note.GNU-stack, "", @progbits
