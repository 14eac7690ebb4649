/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/go_closures.h"

#include <stdint.h>

/* lea OFFSET(%rip),REGISTER; and call OFFSET */
enum { LEA = 0x058d48, LEA_MASK = 0xc7fffb, LEA_SIZE = 7, CALL = 0xe8, CALL_SIZE = 5 };

/* Between these two, the code only stores what the closure captures. */
#define MAX_DISTANCE 256
#define MAX_RUNTIME_SIZE (4U << 20)
#define MAX_CALLS 4096

static bool starts_function(const struct sw_go_table *table, sw_addr address)
{
	struct sw_go_function function;

	return sw_go_function_at(table, address, &function) && function.start == address;
}

/* One that captures nothing is a constant, which holds the address. 0 for any other data. */
static sw_addr closure_at(Elf *elf, const struct sw_go_table *table, sw_addr address)
{
	struct sw_cursor constant;

	if (starts_function(table, address))
		return address;
	constant = sw_bytes_at_address(elf, address);
	address = sw_cursor_u64(&constant);
	return starts_function(table, address) ? address : 0;
}

static uint64_t bytes_at(struct sw_cursor code, sw_size offset)
{
	sw_cursor_skip(&code, offset);
	return sw_cursor_u64(&code);
}

void sw_find_go_closure_calls(Elf *elf, const struct sw_go_table *table, sw_addr callee,
			      struct sw_go_closure_calls *calls)
{
	const sw_addr start = table->text_start;
	const struct sw_cursor code = sw_bytes_at_address(elf, start);
	sw_addr last = start;

	calls->are_known = true;
	if (callee - start > MAX_RUNTIME_SIZE)
		return;
	for (sw_addr pc = start; pc < callee && calls->all.count < MAX_CALLS; pc++) {
		uint64_t bytes = bytes_at(code, (sw_size)(pc - start));
		sw_addr closure = 0;

		if ((uint8_t)bytes != CALL ||
		    pc + CALL_SIZE + (sw_addr)(int32_t)(bytes >> 8) != callee)
			continue;
		for (sw_addr at = pc; !closure && at > last && pc - at < MAX_DISTANCE; at--) {
			bytes = bytes_at(code, (sw_size)(at - start));
			if ((bytes & LEA_MASK) == LEA)
				closure =
					closure_at(elf, table,
						   at + LEA_SIZE + (sw_addr)(int32_t)(bytes >> 24));
		}
		*SW_PUSH(calls->all) = (struct sw_go_closure_call){ closure, pc + CALL_SIZE };
		last = pc;
	}
}

sw_addr sw_only_call_with(const struct sw_go_closure_calls *calls, sw_addr closure)
{
	sw_addr found = 0;

	for (size_t i = 0; i < calls->all.count; i++) {
		if (calls->all.items[i].closure != closure)
			continue;
		if (found)
			return 0;
		found = calls->all.items[i].return_address;
	}
	return found;
}
