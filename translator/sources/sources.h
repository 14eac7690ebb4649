/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An object can describe its frames in several formats: DWARF CFI, SFrame, ARM's EHABI, Go's own
 * table and the kernel's ORC. Each is a source, with a file in this folder that turns its sections
 * into rows. A row's value is the number of an interned rule. sources.c merges them in order of
 * preference.
 */
#ifndef SW_TRANSLATOR_SOURCES_SOURCES_H
#define SW_TRANSLATOR_SOURCES_SOURCES_H

#include "translator/intern_rule.h"
#include "translator/object.h"
#include "translator/rows.h"

/* All the sources, merged. `rules` starts empty, and its rule 0 becomes SW_RULE_NONE. */
sw_rows sw_read_rules(struct sw_object *object, struct sw_interner *rules);

sw_rows sw_read_go_rules(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_eh_frame(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_debug_frame(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_sframe(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_exidx(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_orc(struct sw_object *object, struct sw_interner *rules);

/*
 * Go's table has names and lines too. Start with an index of 0. A row's value numbers a path in
 * `files`.
 */
bool sw_next_go_function(struct sw_object *object, sw_u32 *index, struct sw_go_function *function);
sw_rows sw_read_go_lines(struct sw_object *object, struct sw_interner *files);

/* Rules that the code proves, where the rows of all the other sources have none. */
sw_rows sw_derive_startup_rules(struct sw_object *object, struct sw_interner *rules,
				const sw_rows *described);

/*
 * Whether a function's range lies in the code. If not, *fault says why, or is null for a function
 * that the linker discarded.
 */
bool sw_describes_code(const struct sw_object *object, sw_addr start, sw_u64 size,
		       const char **fault);

/* False, as from sw_object_spend, once the object is refused. */
bool sw_add_rule_row(struct sw_object *object, struct sw_runs *runs, struct sw_interner *rules,
		     sw_addr start, const struct sw_rule *rule);

#endif
