/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One line for each stack: its frames from the outermost, split by semicolons, then its weight. */
#include "profile/writers/writers.h"

#include "profile/call_tree.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

/* The FlameGraph tools colour a frame by these. */
static const char *annotation(struct sw_call_label label)
{
	if (label.kind == SW_CODE_KERNEL)
		return "_[k]";
	if (label.kind == SW_CODE_JIT)
		return "_[j]";
	return label.inlined ? "_[i]" : "";
}

static void put_frame(const struct sw_profile *profile, struct sw_call_label label, FILE *out)
{
	for (const char *name = sw_profile_text(profile, label.name); *name; name++)
		fputc_unlocked(*name == ';' ? ':' : *name, out);
	fputs(label.inexact ? SW_INEXACT_SUFFIX : "", out);
	fputs(annotation(label), out);
}

void sw_write_folded(const struct sw_profile *profile, FILE *out)
{
	struct sw_call_tree tree = sw_call_tree_of(profile);
	struct sw_call_label *stack = sw_calloc(tree.count, sizeof(*stack));

	for (size_t i = 0; i < tree.count; i++) {
		const struct sw_call *call = &tree.items[i];

		stack[call->depth] = call->label;
		if (!call->own_weight)
			continue;
		for (uint32_t depth = 0; depth <= call->depth; depth++) {
			put_frame(profile, stack[depth], out);
			fputc(depth < call->depth ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", call->own_weight);
	}
	free(stack);
	free(tree.items);
}
