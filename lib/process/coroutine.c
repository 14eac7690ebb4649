/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/coroutine.h"
#include "lib/process/memory.h"

uintptr_t sw_coroutine_end;

#ifndef __x86_64__
static void never_run(void)
{
}

/* The address has no exported name, so make a context and see where it would return to. */
__attribute__((constructor)) static void learn_coroutine_end(void)
{
	uintptr_t stack[32];
	ucontext_t context = { .uc_stack = { .ss_sp = stack, .ss_size = sizeof(stack) } };
	const sw_addr registers = sw_address(&context.uc_mcontext);
	sw_addr slot;

	makecontext(&context, never_run, 0);
	slot = SW_HAS_LINK_REGISTER ? registers + sw_context_offset(sw_native_cpu()->return_column)
				    : sw_load(registers + SW_CONTEXT_SP);
	sw_coroutine_end = (uintptr_t)sw_code_pointer(sw_load(slot));
}
#endif
