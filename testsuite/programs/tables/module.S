/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A kernel module in miniature: two text sections, CFI, and ORC entries out of order. */
#define SP 5
#define SP_INDIRECT 9
#define CALL 0
#define PT_REGS 1

	.macro orc where, base, offset, type=CALL, fp_offset=0, end=0
	.pushsection .orc_unwind_ip, "a"
	.long \where - .
	.section .orc_unwind, "a"
	.short \offset, \fp_offset
	.byte \base | ((\fp_offset != 0) & 0x10), \type | (\end << 2)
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
	orc entry_label, 0, 0, end=1
	orc entry_code, SP, 0, PT_REGS
	orc entry_code, 0, 0
	orc undefined, 0, 0
	orc other_fp, SP, 16, fp_offset=-16
	orc switched, SP_INDIRECT, 16
	orc agreed, SP, 16
#ifdef NEWER
	.section .orc_header, "a"
	.skip 20
#endif
	.section .note.GNU-stack, "", @progbits
