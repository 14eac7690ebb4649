/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Rules and lines from the table that a Go program keeps of its functions. */
#include "languages/go/rules.h"
#include "objfile/go_file.h"
#include "translator/sources/sources.h"

#include <string.h>

struct reader {
	struct sw_go_rules go;
	struct sw_object *object;
	struct sw_interner *rules;
	struct sw_runs runs;
};

static void add_row(struct sw_go_rules *go, sw_addr start, const struct sw_rule *rule)
{
	struct reader *reader = (struct reader *)go;

	if (rule->kind == SW_RULE_NONE)
		sw_runs_keep(&reader->runs, start);
	else if (sw_object_spend(reader->object, 1))
		sw_add_rule_row(reader->object, &reader->runs, reader->rules, start, rule);
}

bool sw_next_go_function(struct sw_object *object, sw_u32 *index, struct sw_go_function *function)
{
	const char *fault;

	while (!object->refusal && sw_go_function(&object->go, (*index)++, function))
		if (sw_object_spend(object, strlen(function->name)) &&
		    sw_describes_code(object, function->start, function->end - function->start,
				      &fault))
			return true;
	return false;
}

static struct sw_cursor code_of(const struct sw_object *object,
				const struct sw_go_function *function)
{
	struct sw_cursor code = sw_bytes_at_address(object->file.elf, function->start);

	return sw_cursor_take(&code, function->end - function->start);
}

sw_rows sw_read_go_rules(struct sw_object *object, struct sw_interner *rules)
{
	struct reader reader = { .go = { .cpu = object->file.cpu, .add_row = add_row },
				 .object = object,
				 .rules = rules };
	struct sw_go_function function;

	for (sw_u32 i = 0; sw_next_go_function(object, &i, &function);)
		sw_go_study_function(&reader.go, &function, code_of(object, &function));
	for (sw_u32 i = 0; sw_next_go_function(object, &i, &function);)
		sw_go_add_rules(&reader.go, &object->go, &function, code_of(object, &function));
	return sw_runs_flatten(&reader.runs);
}

static void add_lines(struct sw_object *object, const struct sw_go_function *function,
		      struct sw_interner *files, struct sw_runs *runs)
{
	struct sw_go_values lines = sw_go_values(&object->go, function, function->lines);
	struct sw_go_values numbers = sw_go_values(&object->go, function, function->file_numbers);
	sw_addr pc = function->start;
	const char *file = NULL;
	sw_u32 number = 0;

	while (sw_object_spend(object, 1) && (pc < lines.end || sw_go_next_value(&lines))) {
		if (pc >= numbers.end) {
			if (!sw_go_next_value(&numbers))
				break;
			file = sw_go_file(&object->go, function, numbers.value);
			number = file && sw_object_spend(object, strlen(file))
					 ? sw_intern_text(files, file)
					 : 0;
		}
		sw_runs_add_row(runs, file && lines.value > 0
					      ? (struct sw_row){ pc, number, (sw_u32)lines.value }
					      : (struct sw_row){ .start = pc });
		pc = lines.end < numbers.end ? lines.end : numbers.end;
	}
	sw_runs_keep(runs, pc);
}

sw_rows sw_read_go_lines(struct sw_object *object, struct sw_interner *files)
{
	struct sw_go_function function;
	struct sw_runs runs = { 0 };

	for (sw_u32 i = 0; sw_next_go_function(object, &i, &function);)
		add_lines(object, &function, files, &runs);
	return sw_runs_flatten(&runs);
}
