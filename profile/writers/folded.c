/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* One line for each stack: its frames from the outermost, split by semicolons, then its weight. */
#include "profile/writers/writers.h"

#include "profile/call_tree.h"
#include "util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The FlameGraph tools colour a frame by these. */
static const char *annotation(struct sw_call_label label)
{
	if (label.kind == SW_CODE_KERNEL)
		return "_[k]";
	if (label.kind == SW_CODE_JIT)
		return "_[j]";
	return label.inlined ? "_[i]" : "";
}

static char *frame_text(const struct sw_profile *profile, struct sw_call_label label)
{
	char *name = sw_call_name(profile, label),
	     *text = sw_asprintf("%s%s", name, annotation(label));

	for (char *at = text; (at = strchr(at, ';'));)
		*at = ':';
	free(name);
	return text;
}

void sw_write_folded(const struct sw_profile *profile, FILE *out)
{
	struct sw_call_tree tree = sw_call_tree_of(profile);
	char **stack = sw_calloc(tree.count + 1, sizeof(*stack));

	for (size_t i = 0; i < tree.count; i++) {
		const struct sw_call *call = &tree.items[i];

		free(stack[call->depth]);
		stack[call->depth] = frame_text(profile, call->label);
		if (!call->own_weight[0] && !call->own_weight[1])
			continue;
		for (uint32_t depth = 0; depth <= call->depth; depth++) {
			fputs_unlocked(stack[depth], out);
			fputc_unlocked(depth < call->depth ? ';' : ' ', out);
		}
		/*
		 * A comparison has the two columns that flamegraph.pl takes, with the base scaled.
		 */
		if (profile->base_weight)
			fprintf(out, "%.0f ",
				(double)profile->weight *
					sw_share(call->own_weight[1], profile->base_weight));
		fprintf(out, "%" PRIu64 "\n", call->own_weight[0]);
	}
	for (size_t i = 0; stack[i]; i++)
		free(stack[i]);
	free(stack);
	free(tree.items);
}
