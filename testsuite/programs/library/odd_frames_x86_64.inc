/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
function call_with_odd_base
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

function call_with_fp_moved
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
