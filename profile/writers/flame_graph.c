/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A flame graph that is whole without its script, so that it also works as an image. Each frame is
 * an inner <svg>, placed in percent: that clips its name and follows the window's width.
 */
#include "profile/writers/writers.h"

#include "profile/call_tree.h"
#include "runtime/unwind/table/table.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EMBED_TEXT(symbol, path) \
	__asm__(".pushsection .rodata\n" #symbol ": .incbin \"" path "\"\n.byte 0\n.popsection")

EMBED_TEXT(sw_flame_script, "profile/writers/flame_graph.js");
EMBED_TEXT(sw_flame_style, "profile/writers/flame_graph.css");
extern const char sw_flame_script[], sw_flame_style[];

enum { HEADER_HEIGHT = 84, ROW_HEIGHT = 18, SHADES = 4, LEGEND_STEP = 92 };

/* Narrower frames wait for a zoom, or are left out: either keeps the browser quick. */
#define NARROWEST_SHOWN_PERCENT 0.03
#define NARROWEST_KEPT_PERCENT 0.001

static const char *const kind_names[] = { [SW_CODE_USER] = "user",
					  [SW_CODE_KERNEL] = "kernel",
					  [SW_CODE_JIT] = "jit",
					  [SW_CODE_NOTE] = "gap" };

static double percent(const struct sw_profile *profile, uint64_t weight)
{
	return 100.0 * (double)weight / (double)profile->weight;
}

static void put_amount(const struct sw_profile *profile, uint64_t weight, uint64_t count, FILE *out)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	double time = (double)(weight * profile->period);
	size_t unit = 0;

	for (; time >= 1000 && unit + 1 < SW_COUNT(units); unit++)
		time /= 1000;
	fprintf(out, "%.*f %s, %" PRIu64 " %s", time < 10 ? 2 : 1, time, units[unit], count,
		profile->counted);
}

static void put_name(const struct sw_profile *profile, struct sw_call_label label, FILE *out)
{
	sw_put_xml(out, sw_profile_text(profile, label.name));
	fputs(label.inexact ? SW_INEXACT_SUFFIX : "", out);
}

static void put_tooltip(const struct sw_profile *profile, const struct sw_call *call, FILE *out)
{
	fputs("<title>", out);
	put_name(profile, call->label, out);
	fprintf(out, "%s\n%.2f%%, ", call->label.inlined ? " (inlined)" : "",
		percent(profile, call->weight));
	put_amount(profile, call->weight, call->count, out);
	if (call->file) {
		fputs("\nmostly at ", out);
		sw_put_xml(out, sw_profile_text(profile, call->file));
		fprintf(out, ":%" PRIu32, call->line);
	}
	fputs("</title>", out);
}

static void put_call(const struct sw_profile *profile, const struct sw_call *call, FILE *out)
{
	const char *name = sw_profile_text(profile, call->label.name);
	unsigned shade = (sw_content_hash(SW_CONTENT_HASH_SEED, name, strlen(name)) >> 16) % SHADES;
	double width = percent(profile, call->weight);

	fprintf(out, "<svg class=\"%s shade%u%s%s%s\"",
		call->depth ? kind_names[call->label.kind] : "process", shade,
		call->label.inlined ? " inlined" : "", call->label.inexact ? " guessed" : "",
		width < NARROWEST_SHOWN_PERCENT ? " hidden" : "");
	fprintf(out, " x=\"%.4f%%\" y=\"%" PRIu32 "\" width=\"%.4f%%\" height=\"%d\"",
		percent(profile, call->start), call->depth * ROW_HEIGHT, width, ROW_HEIGHT);
	fprintf(out, " data-start=\"%" PRIu64 "\" data-weight=\"%" PRIu64 "\">", call->start,
		call->weight);
	put_tooltip(profile, call, out);
	fputs("<rect width=\"100%\" height=\"100%\"/><text x=\"4\" y=\"13\">", out);
	put_name(profile, call->label, out);
	fputs("</text></svg>\n", out);
}

static bool is_kept(const struct sw_profile *profile, const struct sw_call *call)
{
	return percent(profile, call->weight) >= NARROWEST_KEPT_PERCENT;
}

static void put_legend(FILE *out)
{
	static const char *const keys[][2] = {
		{ "user", "user" }, { "user inlined", "inlined" }, { "kernel", "kernel" },
		{ "jit", "JIT" },   { "guessed", "guessed" },	   { "gap", "gap" }
	};

	for (unsigned i = 0; i < SW_COUNT(keys); i++)
		fprintf(out,
			"<g class=\"%s\" transform=\"translate(%u 38)\"><rect width=\"24\" "
			"height=\"16\"/><text x=\"29\" y=\"12\">%s</text></g>\n",
			keys[i][0], 10 + i * LEGEND_STEP, keys[i][1]);
}

static void put_header(const struct sw_profile *profile, FILE *out)
{
	fprintf(out,
		"<style><![CDATA[\n%s]]></style>\n"
		"<pattern id=\"stripes\" width=\"8\" height=\"8\" patternUnits=\"userSpaceOnUse\" "
		"patternTransform=\"rotate(45)\"><rect width=\"8\" height=\"8\" fill=\"#f1f1f1\"/>"
		"<rect width=\"3\" height=\"8\" fill=\"#c9c9c9\"/></pattern>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		"<text id=\"heading\" x=\"10\" y=\"24\">%s time: ",
		sw_flame_style, profile->measure);
	put_amount(profile, profile->weight, profile->count, out);
	fputs("</text>\n<text id=\"details\" x=\"10\" y=\"74\"></text>\n"
	      "<foreignObject x=\"40%\" y=\"6\" width=\"60%\" height=\"30\">"
	      "<div xmlns=\"http://www.w3.org/1999/xhtml\" id=\"controls\" hidden=\"\">"
	      "<output id=\"matched\"></output><input id=\"search\" type=\"search\" "
	      "aria-label=\"Search\" placeholder=\"Search (regular expression)\"/>"
	      "<button id=\"reset\">Reset</button></div></foreignObject>\n",
	      out);
	put_legend(out);
}

static void put_graph(const struct sw_profile *profile, FILE *out)
{
	struct sw_call_tree tree = sw_call_tree_of(profile);
	uint32_t rows = 0;

	for (size_t i = 0; i < tree.count; i++)
		if (is_kept(profile, &tree.items[i]) && rows <= tree.items[i].depth)
			rows = tree.items[i].depth + 1;
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%" PRIu32
		"\">\n",
		HEADER_HEIGHT + (rows + 1) * ROW_HEIGHT);
	put_header(profile, out);
	fprintf(out,
		"<g id=\"frames\" transform=\"translate(0 %d)\" data-weight=\"%" PRIu64
		"\" data-narrowest=\"%g\">\n",
		HEADER_HEIGHT, profile->weight, NARROWEST_SHOWN_PERCENT);
	for (size_t i = 0; i < tree.count; i++)
		if (is_kept(profile, &tree.items[i]))
			put_call(profile, &tree.items[i], out);
	fprintf(out, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", sw_flame_script);
	free(tree.items);
}

void sw_write_svg(const struct sw_profile *profile, FILE *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	put_graph(profile, out);
}

void sw_write_html(const struct sw_profile *profile, FILE *out)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta name=\"viewport\" content=\"width=device-width\">\n"
		"<title>Flame graph of %s time</title>\n<body>\n",
		profile->measure);
	put_graph(profile, out);
	fputs("</body>\n</html>\n", out);
}
