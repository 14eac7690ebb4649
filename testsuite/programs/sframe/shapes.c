/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One function for each shape of SFrame data. The fixtures are made from it; it is never run. */
int consume(void *bytes);
int consume_again(void *bytes);

int leaf(int value)
{
	return value * 3;
}

int early_return(int value)
{
	if (value < 0)
		return 0;
	return consume(&value) + consume_again(&value);
}

/* These need offsets of two and of four bytes. */
int medium_frame(void)
{
	char bytes[1000];

	return consume(bytes) + 1;
}

int large_frame(void)
{
	char bytes[100000];

	return consume(bytes) + 1;
}

int frame_pointer(unsigned size)
{
	return consume(__builtin_alloca(size)) + 1;
}

/* These need row addresses of two and of four bytes. */
int long_code(int value)
{
	__asm__ volatile(".skip 400");
	return consume(&value) + 1;
}

int very_long_code(int value)
{
	__asm__ volatile(".skip 70000");
	return consume(&value) + 1;
}

/* On x86_64 only version 3 can describe this frame, with a flexible entry. */
int realigned(unsigned size)
{
	_Alignas(64) char bytes[64];

	return consume(bytes) + consume(__builtin_alloca(size));
}

#ifdef __x86_64__
#define RETURN_COLUMN "rip"
#else
#define RETURN_COLUMN "x30"
#endif

__asm__(".text\n"
	"outermost: .cfi_startproc; .cfi_undefined " RETURN_COLUMN "; nop; .cfi_endproc\n"
	"signal_frame: .cfi_startproc; .cfi_signal_frame; nop; .cfi_endproc\n"
#ifdef __x86_64__
	"return_in_register: .cfi_startproc\n"
	"pop %rdi; .cfi_def_cfa_offset 0; .cfi_register rip, rdi\n"
	"push %rdi; .cfi_def_cfa_offset 8; .cfi_offset rip, -8\n"
	"ret; .cfi_endproc\n"
#endif
);
