/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/sources/sources.h"
#include "objfile/bounds.h"
#include "runtime/unwind/cpu/x86/descriptor.h"

#include <string.h>

bool sw_describes_code(const struct sw_object *object, sw_addr start, sw_u64 size,
		       const char **fault)
{
	sw_addr code_end = sw_object_code_end(object, start);

	*fault = code_end && size > code_end - start ? "its range runs past the end of the code"
						     : NULL;
	return code_end && !*fault;
}

bool sw_add_rule_row(struct sw_object *object, struct sw_runs *runs, struct sw_interner *rules,
		     sw_addr start, const struct sw_rule *rule)
{
	sw_runs_add_row(runs,
			(struct sw_row){ .start = start, .value = sw_intern_rule(rules, rule) });
	if (runs->rows.count > SW_MAX_ROWS)
		object->refusal = SW_TOO_MANY_ROWS;
	return !object->refusal;
}

static sw_u32 prefer_earlier(void *rules, sw_u32 earlier, sw_u32 later)
{
	struct sw_rule rule;

	sw_interned_rule(rules, earlier, &rule);
	return rule.kind == SW_RULE_UNSUPPORTED ? later : earlier;
}

/* glibc's DWARF for an arm32 signal frame returns to the saved lr, and not to the saved pc. */
static sw_u32 prefer_later_interrupt(void *rules, sw_u32 earlier, sw_u32 later)
{
	struct sw_rule rule;

	sw_interned_rule(rules, later, &rule);
	return rule.flags & SW_RULE_INTERRUPT ? later : prefer_earlier(rules, earlier, later);
}

static bool same_location(const struct sw_location *a, const struct sw_location *b)
{
	return a && b ? !memcmp(a, b, sizeof(*a)) : a == b;
}

/* ORC comes from the final machine code, inline assembly included, but tracks only rbp. */
static sw_u32 prefer_orc_if_different(void *rules, sw_u32 dwarf_number, sw_u32 orc_number)
{
	struct sw_rule dwarf, orc;

	sw_interned_rule(rules, dwarf_number, &dwarf);
	sw_interned_rule(rules, orc_number, &orc);
	if (dwarf.kind == orc.kind && dwarf.flags == (orc.flags & ~SW_RULE_FP_ONLY) &&
	    !memcmp(&dwarf.cfa, &orc.cfa, sizeof(orc.cfa)) &&
	    same_location(&dwarf.return_address, &orc.return_address) &&
	    same_location(sw_rule_save(&dwarf, SW_RBP), sw_rule_save(&orc, SW_RBP)))
		return dwarf_number;
	return orc_number;
}

static sw_u32 keep_earlier(void *rules, sw_u32 earlier, sw_u32 later)
{
	(void)rules, (void)later;
	return earlier;
}

/* Go's DWARF knows nothing of the functions that switch stacks, and is wrong for them. */
static sw_u32 prefer_later(void *rules, sw_u32 earlier, sw_u32 later)
{
	return keep_earlier(rules, later, earlier);
}

static const struct source {
	sw_rows (*read)(struct sw_object *object, struct sw_interner *rules);
	/* Where both this source and an earlier one have a rule. */
	sw_u32 (*choose)(void *rules, sw_u32 earlier, sw_u32 later);
	bool is_dwarf;
} sources[] = {
	{ sw_read_eh_frame, prefer_earlier, true },
	{ sw_read_debug_frame, prefer_earlier, true },
	{ sw_read_sframe, prefer_earlier, false },
	{ sw_read_exidx, prefer_later_interrupt, false },
	{ sw_read_go_rules, prefer_later, false },
	{ sw_read_orc, prefer_orc_if_different, false },
};

static sw_rows add_derived(struct sw_object *object, struct sw_interner *rules, sw_rows rows)
{
	sw_rows derived = sw_derive_startup_rules(object, rules, &rows);

	for (size_t i = 0; i + 1 < derived.count; i++)
		if (derived.items[i].value)
			object->derived_bytes +=
				derived.items[i + 1].start - derived.items[i].start;
	return sw_rows_merge(rows, derived, keep_earlier, NULL);
}

sw_rows sw_read_rules(struct sw_object *object, struct sw_interner *rules)
{
	struct sw_rule none;
	sw_rows rows = { 0 };

	sw_rule_init(&none, SW_RULE_NONE);
	sw_intern_rule(rules, &none);
	for (const struct source *source = sources; source < sources + SW_COUNT(sources); source++)
		if (!object->refusal && (source->is_dwarf || !object->options->dwarf_only))
			rows = sw_rows_merge(rows, source->read(object, rules), source->choose,
					     rules);
	return object->refusal || object->options->dwarf_only ? rows
							      : add_derived(object, rules, rows);
}
