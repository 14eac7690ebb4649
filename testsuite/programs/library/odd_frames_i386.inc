/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
function call_with_odd_base
	.cfi_startproc
	push	%ebx
	.cfi_adjust_cfa_offset 4
	.cfi_offset ebx, -8
	mov	%esp, %ebx
	.cfi_def_cfa_register ebx
	and	$-256, %esp
	call	*8(%ebx)
	mov	%ebx, %esp
	.cfi_def_cfa_register esp
	pop	%ebx
	.cfi_adjust_cfa_offset -4
	ret
	.cfi_endproc

function call_with_fp_moved
	.cfi_startproc
	sub	$12, %esp
	.cfi_adjust_cfa_offset 12
	mov	%ebx, (%esp)
	.cfi_offset ebx, -16
	mov	%ebp, %ebx
	.cfi_register ebp, ebx
	mov	$1, %ebp
	call	*16(%esp)
	mov	%ebx, %ebp
	.cfi_restore ebp
	mov	(%esp), %ebx
	add	$12, %esp
	.cfi_adjust_cfa_offset -12
	ret
	.cfi_endproc

function call_without_data
	push	%ebp
	mov	%esp, %ebp
	sub	$8, %esp
	call	*8(%ebp)
	leave
	ret

function call_on_bare_stack
	.cfi_startproc
	push	%ebx
	mov	%esp, %ebx
	mov	12(%ebx), %esp
	call	*8(%ebx)
	mov	%ebx, %esp
	pop	%ebx
	ret
	.cfi_endproc
