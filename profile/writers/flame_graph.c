/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/writers/flame_graph.h"

#include "profile/writers/writers.h"
#include "runtime/unwind/table/table.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_HEIGHT = 64, ROW_HEIGHT = 18, SHADES = 4, LEGEND_STEP = 92 };

#define NARROWEST_PERCENT 0.1

static const char *const kind_names[] = { [SW_CODE_USER] = "user",
					  [SW_CODE_KERNEL] = "kernel",
					  [SW_CODE_JIT] = "jit",
					  [SW_CODE_NOTE] = "gap",
					  [SW_CODE_PYTHON] = "python" };

/* Beside a base it is the mean of both shares, so that what has gone has a width too. */
static double percent(const struct sw_profile *profile, const uint64_t weights[2])
{
	return (profile->base_weight ? 50 : 100) *
	       (sw_share(weights[0], profile->weight) + sw_share(weights[1], profile->base_weight));
}

static void put_tooltip(const struct sw_profile *profile, const struct sw_call *call,
			const char *name, FILE *out)
{
	char *amount = sw_amount_text(profile, call->weight[0], call->count);

	fputs("<title>", out);
	sw_put_xml(out, name);
	fprintf(out, "%s\n%.2f%%, ", call->label.inlined ? " (inlined)" : "",
		100 * sw_share(call->weight[0], profile->weight));
	sw_put_xml(out, amount);
	if (profile->base_weight)
		fprintf(out, "; %.2f%% in the base",
			100 * sw_share(call->weight[1], profile->base_weight));
	if (call->file) {
		fputs("\nmostly at ", out);
		sw_put_xml(out, sw_profile_text(profile, call->file));
		fprintf(out, ":%" PRIu32, call->line);
	}
	fputs("</title>", out);
	free(amount);
}

static void put_call(const struct sw_profile *profile, const struct sw_call *call, FILE *out)
{
	const double now = sw_share(call->weight[0], profile->weight),
		     before = sw_share(call->weight[1], profile->base_weight);
	char *name = sw_call_name(profile, call->label);

	fprintf(out, "<svg class=\"%s%s", call->label.inlined ? "inlined " : "",
		call->label.inexact ? "guessed " : "");
	if (profile->base_weight)
		fprintf(out, "%s\" style=\"--change: %.2f\"", now > before ? "more" : "less",
			fabs(now - before) / (now + before));
	else
		fprintf(out, "%s shade%u\"", call->depth ? kind_names[call->label.kind] : "process",
			(unsigned)(sw_content_hash(SW_CONTENT_HASH_SEED, name, strlen(name)) >>
				   16) %
				SHADES);
	fprintf(out, " x=\"%.4f%%\" y=\"%" PRIu32 "\" width=\"%.4f%%\" height=\"%d\">",
		percent(profile, call->start), HEADER_HEIGHT + call->depth * ROW_HEIGHT,
		percent(profile, call->weight), ROW_HEIGHT);
	put_tooltip(profile, call, name, out);
	fputs("<rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">", out);
	sw_put_xml(out, name);
	fputs("</text></svg>\n", out);
	free(name);
}

static bool is_shown(const struct sw_profile *profile, const struct sw_call *call)
{
	return percent(profile, call->weight) >= NARROWEST_PERCENT;
}

static void put_legend(const struct sw_profile *profile, FILE *out)
{
	static const char *const usual[] = {
		"user", "user", "user inlined", "inlined", "kernel", "kernel", "python", "Python",
		"jit",	"JIT",	"guessed",	"guessed", "gap",    "gap",    NULL
	};
	static const char *const compared[] = { "more",	   "more",    "less", "less",
						"guessed", "guessed", NULL };
	const char *const *keys = profile->base_weight ? compared : usual;

	for (unsigned x = 10; *keys; keys += 2, x += LEGEND_STEP)
		fprintf(out,
			"<g class=\"%s\" transform=\"translate(%u 38)\"><rect width=\"24\" "
			"height=\"16\"/><text x=\"29\" y=\"12\">%s</text></g>\n",
			keys[0], x, keys[1]);
}

uint32_t sw_flame_graph_height(const struct sw_profile *profile, const struct sw_call_tree *tree)
{
	uint32_t rows = 0;

	for (size_t i = 0; i < tree->count; i++)
		if (is_shown(profile, &tree->items[i]) && rows <= tree->items[i].depth)
			rows = tree->items[i].depth + 1;
	return HEADER_HEIGHT + (rows + 1 + (uint32_t)profile->hints.count) * ROW_HEIGHT;
}

void sw_put_flame_graph(const struct sw_profile *profile, const struct sw_call_tree *tree,
			FILE *out)
{
	const uint32_t height = sw_flame_graph_height(profile, tree);
	char *total = sw_total_text(profile);

	fprintf(out,
		"<svg id=\"still\" width=\"100%%\" height=\"%" PRIu32 "\">\n"
		"<pattern id=\"stripes\" width=\"8\" height=\"8\" patternUnits=\"userSpaceOnUse\" "
		"patternTransform=\"rotate(45)\"><rect width=\"8\" height=\"8\" fill=\"#f1f1f1\"/>"
		"<rect width=\"3\" height=\"8\" fill=\"#c9c9c9\"/></pattern>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text id=\"total\" x=\"10\" y=\"24\">",
		height);
	sw_put_xml(out, total);
	fputs("</text>\n", out);
	put_legend(profile, out);
	for (size_t i = 0; i < tree->count; i++)
		if (is_shown(profile, &tree->items[i]))
			put_call(profile, &tree->items[i], out);
	for (uint32_t i = 0; i < profile->hints.count; i++) {
		fprintf(out, "<text class=\"hint\" x=\"10\" y=\"%" PRIu32 "\">",
			height - ((uint32_t)profile->hints.count - i) * ROW_HEIGHT + 10);
		sw_put_xml(out, sw_interned(&profile->hints, i));
		fputs("</text>\n", out);
	}
	fputs("</svg>\n", out);
	free(total);
}
