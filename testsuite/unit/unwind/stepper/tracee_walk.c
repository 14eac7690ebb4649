/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "tracee.h"

#include <stdio.h>
#include <string.h>

#include "testsuite/unit/unwind/cached_walk.h"

static struct sw_rule_cache cache;
static sw_u64 hidden_objects;

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	const struct mapping *mapping = tracee_mapping(address);

	(void)walk;
	if (!mapping || !mapping->writable)
		return false;
	*stack = mapping->range;
	return true;
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	*value = 0;
	return tracee_read(address, value, walk->given.cpu->word_size);
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	(void)walk;
	return tracee_read(address, bytes, size);
}

static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	const struct mapping *mapping = tracee_mapping(address);

	(void)walk;
	if (!mapping || !mapping->executable)
		return false;
	*code = (struct sw_code){ .keys = { mapping->range, SW_KEY_LIMIT / 2 } };
	return true;
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	const struct mapping *mapping = tracee_mapping(site);

	(void)walk;
	if (!mapping || !mapping->object ||
	    (hidden_objects >> (mapping->object - tracee.objects) & 1))
		sw_rule_init(rule, SW_RULE_NONE);
	else
		sw_table_rule(&mapping->object->table, mapping->span, span_offset(mapping, site),
			      rule);
	return SW_METHOD_TABLE;
}

void tracee_forget_rules(void)
{
	memset(&cache, 0, sizeof(cache));
}

void tracee_walk(struct walk_options options, struct stack *stack)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule,
						.run_cached = run_cached };
	struct sw_frames frames = { .pcs = stack->pcs, .marks = stack->marks, .sps = stack->sps };
	struct sw_walk walk = { .given = { .ops = &ops,
					   .cpu = tracee.cpu,
					   .cache = options.cached ? &cache : NULL,
					   .may_guess = options.may_guess },
				.anchor.registers = tracee.registers };

	hidden_objects = options.hidden;
	sw_walk_start(&walk, 0);
	walk_frames(&walk, &frames, MAX_DEPTH);
	stack->count = frames.count;
	stack->status = sw_walk_status(&walk);
	stack->guess_work = walk.scratch.work;
}

const char *place_name(sw_addr site)
{
	static char text[256];
	const struct mapping *mapping = tracee_mapping(site);
	const struct sw_table *table;
	const struct sw_symbol *symbol;

	if (!mapping || !mapping->object)
		return "?:?";
	table = &mapping->object->table;
	symbol = sw_table_symbol(table, mapping->span, span_offset(mapping, site));
	snprintf(text, sizeof(text), "%s:%s", mapping->object->name,
		 symbol ? table->strings + symbol->name : "?");
	return text;
}

void print_stack(const char *title, const struct stack *stack)
{
	printf("  %s (%s):\n", title, sw_stop_text(stack->status));
	for (unsigned i = 0; i < stack->count; i++) {
		sw_addr pc = stack->pcs[i], site = sw_frame_site(pc, stack->marks[i]);
		const struct mapping *mapping = tracee_mapping(site);

		if (mapping && mapping->object)
			pc = mapping->span->address + span_offset(mapping, pc);
		printf("    %8llx %s %s\n", pc, place_name(site), sw_method_text(stack->marks[i]));
	}
}
