/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Go's table of functions. The input is a CPU and the table, which also stands for all else. */
#include "fuzz.h"

#include "languages/go/rules.h"

#include <string.h>

#define FUNCTIONS_TRIED 16

static void check_row(struct sw_go_rules *rules, sw_addr start, const struct sw_rule *rule)
{
	(void)start;
	check_rule(rules->cpu, rule);
}

static void name_all_at(const struct sw_go_table *table, sw_addr pc, size_t size)
{
	struct sw_go_function function;
	const char *text;

	if (!sw_go_function_at(table, pc, &function))
		return;
	assert(strlen(function.name) < size);
	text = sw_go_file(table, &function,
			  sw_go_value_at(table, &function, function.file_numbers, pc));
	assert(!text || strlen(text) < size);
	text = sw_go_leave_inlined_call(table, &function, &pc);
	assert(!text || strlen(text) < size);
}

void fuzz(struct input input)
{
	struct sw_go_rules rules = { .cpu = take_cpu(&input), .add_row = check_row };
	const struct input data = take_bytes(&input, input.size);
	const struct sw_cursor bytes = sw_cursor_over(data.bytes, data.size);
	struct sw_go_function function;
	struct sw_go_table table;

	if (sw_go_table_init(&table, data.bytes, data.size)) {
		table.text_start = 0x400000;
		table.function_data = bytes;
		sw_go_function_data_fits(&table);
		for (sw_u32 i = 0; i < FUNCTIONS_TRIED; i++) {
			if (!sw_go_function(&table, i, &function))
				continue;
			sw_go_study_function(&rules, &function, bytes);
			sw_go_add_rules(&rules, &table, &function, bytes);
			name_all_at(&table, function.start, data.size);
		}
	}
	drop(data);
}
