/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One function in a .debug_frame of any VERSION, with 64-bit lengths if WIDE; one in .eh_frame. */
#ifdef WIDE
#define LENGTH(size) .long 0xffffffff; .quad size
#define OFFSET .quad
#else
#define LENGTH(size) .long size
#define OFFSET .long
#endif

	.text
	.globl _start
_start:	nop
pushed:	nop
in_both:
	.cfi_startproc
	.cfi_def_cfa_offset 48
	nop
only_in_eh_frame:
	nop
	.cfi_endproc

	.section .debug_frame, "", @progbits
.Lcie:	LENGTH(2f - 1f)
1:	OFFSET -1
	.byte VERSION, 0
#if VERSION == 4
	.byte 8, 0
#endif
	.byte 1, 0x78, 16	/* the two factors, and the return column */
	.byte 0x0c, 7, 8	/* def_cfa rsp, 8 */
	.byte 0x90, 1		/* offset rip, -8 */
2:	LENGTH(4f - 3f)
3:	OFFSET .Lcie
	.quad _start, only_in_eh_frame - _start
	.byte 0x41, 0x0e, 16	/* advance_loc 1; def_cfa_offset 16 */
	.byte 0x86, 2		/* offset rbp, -16 */
4:
	.section .note.GNU-stack, "", @progbits
