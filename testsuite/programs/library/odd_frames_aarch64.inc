/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
function call_with_odd_base
	.cfi_startproc
	stp	x19, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x19, -16
	.cfi_offset x30, -8
	mov	x19, sp
	.cfi_def_cfa_register x19
	and	sp, x19, #-256
	blr	x0
	mov	sp, x19
	ldp	x19, x30, [sp], #16
	.cfi_def_cfa sp, 0
	.cfi_restore x19
	.cfi_restore x30
	ret
	.cfi_endproc

function call_with_fp_moved
	.cfi_startproc
	stp	x19, x30, [sp, #-16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x19, -16
	.cfi_offset x30, -8
	mov	x19, x29
	.cfi_register x29, x19
	mov	x29, #1
	blr	x0
	mov	x29, x19
	.cfi_restore x29
	ldp	x19, x30, [sp], #16
	.cfi_def_cfa_offset 0
	.cfi_restore x19
	.cfi_restore x30
	ret
	.cfi_endproc

function call_without_data
	stp	x29, x30, [sp, #-16]!
	mov	x29, sp
	blr	x0
	ldp	x29, x30, [sp], #16
	ret

function call_on_bare_stack
	.cfi_startproc
	.cfi_def_cfa_offset 16
	.cfi_offset x30, -8
	stp	x19, x30, [sp, #-16]!
	mov	x19, sp
	mov	sp, x1
	blr	x0
	mov	sp, x19
	ldp	x19, x30, [sp], #16
	ret
	.cfi_endproc
