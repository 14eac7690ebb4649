/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* table_walk TABLE SNAPSHOT: does a raw table lead through the calls that chain.c really made? */
#include "runtime/unwind/step.h"
#include "runtime/unwind/table/table.h"
#include "testsuite/programs/tables/snapshot.h"
#include "../whole_file.h"

#include <string.h>

static const struct snapshot *snapshot;

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	(void)walk, (void)address;
	*stack = (struct sw_range){ snapshot->stack_start, snapshot->stack_size };
	return true;
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	*value = 0;
	memcpy(value, (const char *)(snapshot + 1) + (address - snapshot->stack_start),
	       walk->given.cpu->word_size);
	return true;
}

/* Goes by the file offsets of the mappings, as the kernel runtime does. */
static const char *look_up(const struct sw_table *table, sw_addr site, struct sw_rule *rule)
{
	sw_rule_init(rule, SW_RULE_NONE);
	for (uint64_t i = 0; i < snapshot->mapping_count; i++) {
		sw_u64 skip = site - snapshot->mappings[i].start;
		sw_u64 offset = snapshot->mappings[i].file_offset + skip;
		const struct sw_span *span = sw_table_code_span(table, offset, 1);
		const struct sw_symbol *symbol;

		if (!span || skip >= snapshot->mappings[i].end - snapshot->mappings[i].start)
			continue;
		sw_table_rule(table, span, offset - span->file_offset, rule);
		symbol = sw_table_symbol(table, span, offset - span->file_offset);
		return symbol ? table->strings + symbol->name : "?";
	}
	return "?";
}

static bool follow(const struct sw_table *table)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack };
	struct sw_walk walk = { .given = { .ops = &ops, .cpu = table->cpu } };
	struct sw_registers frame = { .pc = snapshot->pc }, caller;
	struct sw_rule rule;
	sw_addr slot;

	for (unsigned i = 0; i < table->cpu->return_column; i++)
		sw_register_set(&frame, i, snapshot->registers[i]);
	for (uint64_t left = snapshot->return_count;; left--, frame = caller) {
		puts(look_up(table, frame.pc - 1, &rule));
		if (!left)
			return true;
		if (rule.kind != SW_RULE_FRAME || sw_step(&walk, &rule, &frame, &caller, &slot) ||
		    caller.pc != snapshot->returns[left - 1])
			return false;
	}
}

int main(int argc, char **argv)
{
	struct whole_file bytes, taken;
	struct sw_table table;
	bool followed;

	if (argc != 3)
		return 2;
	bytes = read_whole_file(argv[1]);
	taken = read_whole_file(argv[2]);
	snapshot = taken.bytes;
	followed = !sw_table_init(&table, bytes.bytes, bytes.size) && follow(&table);
	free(bytes.bytes);
	free(taken.bytes);
	return !followed;
}
