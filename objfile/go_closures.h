/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds where the x86_64 code of Go's runtime passes a closure to one of its functions. */
#ifndef SW_OBJFILE_GO_CLOSURES_H
#define SW_OBJFILE_GO_CLOSURES_H

#include "objfile/go_file.h"
#include "util/memory.h"

/* Addresses are as linked. */
struct sw_go_closure_call {
	sw_addr closure, return_address;
};

struct sw_go_closure_calls {
	bool are_known;
	SW_VECTOR(struct sw_go_closure_call) all;
};

/* `callee` must be in assembly, which is linked after the rest of the runtime. */
void sw_find_go_closure_calls(Elf *elf, const struct sw_go_table *table, sw_addr callee,
			      struct sw_go_closure_calls *calls);

/* The return address of the call that passes this closure; 0 if none or several do. */
sw_addr sw_only_call_with(const struct sw_go_closure_calls *calls, sw_addr closure);

#endif
