/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rules as hand-written assembly has them. The code is never run: tests look up the labels. */
#define FUNCTION(name) .globl name; .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name

	.text
FUNCTION(_start)
	.cfi_undefined rip
	nop
END(_start)

FUNCTION(states)
	nop
	.cfi_def_cfa_offset 16
	.cfi_offset rbx, -16
	.cfi_remember_state
	nop
	.cfi_def_cfa rbp, 32
	.cfi_remember_state
	.cfi_restore rbx
inner_state:
	nop
	.cfi_restore_state
outer_state:
	nop
	.cfi_restore_state
first_state:
	nop
END(states)

gap:	int3

FUNCTION(bases)
	.cfi_def_cfa rax, 8
from_rax:
	nop
	.cfi_def_cfa_register r11
from_r11:
	nop
	.cfi_def_cfa rbx, 0x12345678
from_rbx:
	nop
	.cfi_escape 0x0f, 5, 0x77, 40, 0x06, 0x23, 8
loaded:
	nop
	.cfi_escape 0x0f, 10, 0x77, 8, 0x79, 0, 0x38, 0x1e, 0x22, 0x06, 0x23, 8
indexed:
	nop
	.cfi_escape 0x0f, 5, 0x77, 0, 0x76, 0, 0x1a
unmatched:
	nop
	.cfi_def_cfa rsp, 8
	.cfi_escape 0x10, 3, 2, 0x76, 0x70
	.cfi_escape 0x10, 12, 3, 0x09, 0xe0, 0x1a
	.cfi_val_offset r13, -24
	.cfi_undefined r14
	.cfi_offset xmm0, -32
odd_saves:
	nop
END(bases)

FUNCTION(like_vfork)
	nop
	.cfi_def_cfa_offset 0
	.cfi_register rip, rdi
return_in_register:
	nop
	.cfi_restore rip
return_restored:
	nop
END(like_vfork)

FUNCTION(trampoline)
	.cfi_signal_frame
	.cfi_escape 0x0f, 4, 0x77, 0xa0, 0x01, 0x06
	.cfi_escape 0x10, 16, 3, 0x77, 0xa8, 0x01
	nop
END(trampoline)

FUNCTION(empty_before)
END(empty_before)
FUNCTION(after_empty)
	.cfi_def_cfa_offset 40
	nop
END(after_empty)

/* Names. */
	.globl __alias, ___alias
	.weak public_name
	.symver versioned, renamed@@V1, remove
	.globl versioned
	.irp name, local_alias, __alias, ___alias, public_name
	.type \name, @function
	.size \name, 4
\name:
	.endr
	.skip 4
between_symbols:
	.skip 2
"$x":
	.skip 6
	.type versioned, @function
	.size versioned, 4
versioned:
	.skip 4 + 8
	.type final, @function
	.size final, 1
final:
	nop

	.section .note.GNU-stack, "", @progbits
