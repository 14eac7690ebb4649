/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The sources of unwind rules. Each gives rows whose values number the interned rules. */
#ifndef SW_TRANSLATOR_SOURCES_SOURCES_H
#define SW_TRANSLATOR_SOURCES_SOURCES_H

#include "translator/intern_rule.h"
#include "translator/object.h"
#include "translator/rows.h"

/* All the sources, merged. `rules` starts empty, and its rule 0 becomes SW_RULE_NONE. */
sw_rows sw_read_rules(struct sw_object *object, struct sw_interner *rules);

sw_rows sw_read_eh_frame(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_debug_frame(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_sframe(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_exidx(struct sw_object *object, struct sw_interner *rules);
sw_rows sw_read_orc(struct sw_object *object, struct sw_interner *rules);

/* Is a function's range part of the code? If not, *fault is null when the linker discarded it. */
bool sw_describes_code(const struct sw_object *object, sw_addr start, sw_u64 size,
		       const char **fault);

/* False, as from sw_object_spend, once the object is refused. */
bool sw_add_rule_row(struct sw_object *object, struct sw_runs *runs, struct sw_interner *rules,
		     sw_addr start, const struct sw_rule *rule);

#endif
