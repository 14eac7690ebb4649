/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* In ARM code, among callers in Thumb. */
	.syntax	unified
	.arm

function call_with_odd_base
	.fnstart
	.save	{r4, lr}
	push	{r4, lr}
	.movsp	r4
	mov	r4, sp
	bic	r1, r4, #255
	mov	sp, r1
	blx	r0
	mov	sp, r4
	pop	{r4, pc}
	.fnend

/* EHABI cannot say that, so this one only saves both frame pointers, and spoils them. */
function call_with_fp_moved
	.fnstart
	.save	{r4, r7, r11, lr}
	push	{r4, r7, r11, lr}
	mov	r7, #1
	mov	r11, #1
	blx	r0
	pop	{r4, r7, r11, pc}
	.fnend

function call_without_data
	.fnstart
	.cantunwind
	push	{r11, lr}
	add	r11, sp, #4
	blx	r0
	pop	{r11, pc}
	.fnend

function call_on_bare_stack
	.fnstart
	.save	{r4, lr}
	push	{r4, lr}
	mov	r4, sp
	mov	sp, r1
	blx	r0
	mov	sp, r4
	pop	{r4, pc}
	.fnend
