/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Functions that no compiler would write. Each calls its first argument. */
	.text
	.macro	function name
	.globl	\name
	.type	\name, @function
\name:
	.endm

/* As the lazy-binding resolver: only rbx leads to the caller. */
function call_with_rbx_frame
	.cfi_startproc
	push	%rbx
	.cfi_adjust_cfa_offset 8
	.cfi_offset rbx, -16
	mov	%rsp, %rbx
	.cfi_def_cfa_register rbx
	and	$-256, %rsp
	call	*%rdi
	mov	%rbx, %rsp
	.cfi_def_cfa_register rsp
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc

function call_with_fp_in_rbx
	.cfi_startproc
	push	%rbx
	.cfi_adjust_cfa_offset 8
	.cfi_offset rbx, -16
	mov	%rbp, %rbx
	.cfi_register rbp, rbx
	mov	$1, %ebp
	call	*%rdi
	mov	%rbx, %rbp
	.cfi_restore rbp
	pop	%rbx
	.cfi_adjust_cfa_offset -8
	ret
	.cfi_endproc

function call_without_data
	push	%rbp
	mov	%rsp, %rbp
	call	*%rdi
	pop	%rbp
	ret

/* Moves to the stack that ends at its second argument, and claims to have been called there. */
function call_on_bare_stack
	.cfi_startproc
	push	%rbx
	mov	%rsp, %rbx
	mov	%rsi, %rsp
	call	*%rdi
	mov	%rbx, %rsp
	pop	%rbx
	ret
	.cfi_endproc

	.section .note.GNU-stack, "", @progbits
