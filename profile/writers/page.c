/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The .html and the .svg file have the same parts: a still flame graph, the whole profile as data,
 * and a script that puts a page of controls in the picture's place. The script reads names only as
 * the text of an element.
 */
#include "profile/writers/flame_graph.h"
#include "profile/writers/writers.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define FILE_IN_PAGE(name) ".incbin \"profile/writers/page/" name "\"\n"
#define EMBED_TEXT(symbol, files) \
	__asm__(".pushsection .rodata\n" #symbol ":\n" files ".byte 0\n.popsection")

EMBED_TEXT(sw_page_style, FILE_IN_PAGE("style.css"));
EMBED_TEXT(sw_page_body, FILE_IN_PAGE("body.html"));
EMBED_TEXT(sw_page_script,
	   FILE_IN_PAGE("model.js") FILE_IN_PAGE("search.js") FILE_IN_PAGE("graph.js")
		   FILE_IN_PAGE("table.js") FILE_IN_PAGE("page.js"));
extern const char sw_page_style[], sw_page_body[], sw_page_script[];

static void put_locations(const struct sw_profile *profile, FILE *out)
{
	for (uint32_t i = 0; i < profile->locations.count; i++) {
		const struct sw_profile_location *location = sw_profile_location(profile, i);
		const struct sw_profile_object *object =
			sw_profile_object(profile, location->object);

		fprintf(out, "%s[%" PRIu32 ",%" PRIu32 ",%u", i ? "," : "", object->kind,
			object->path, location->inexact);
		for (unsigned j = location->frame_count; j--;)
			fprintf(out, ",%" PRIu32 ",%" PRIu32 ",%" PRIu32,
				location->frames[j].function, location->frames[j].file,
				location->frames[j].line);
		fputc(']', out);
	}
}

/* page/model.js describes the lists. */
static void put_data(const struct sw_profile *profile, FILE *out)
{
	fputs("<metadata id=\"texts\">", out);
	for (uint32_t i = 0; i < profile->texts.count; i++) {
		sw_put_xml(out, sw_profile_text(profile, i));
		fputc('\n', out);
	}
	sw_put_xml(out, profile->counted);
	fputc('\n', out);
	sw_put_xml(out, profile->unit);
	fprintf(out,
		"</metadata>\n<metadata id=\"numbers\">{\"period\":%" PRIu64
		",\"showsThreads\":%d,\n\"locations\":[",
		profile->period, profile->shows_threads);
	put_locations(profile, out);
	fputs("],\n\"stacks\":[", out);
	for (size_t i = 0; i < profile->stacks.nodes.count; i++) {
		const struct sw_stack *stack = profile->stacks.nodes.items[i],
				      *caller = stack->caller;

		fprintf(out, "%s%" PRIu32 ",%" PRIu64, i ? "," : "",
			stack->number - (caller ? caller->number : 0), stack->frame);
	}
	fputs("],\n\"samples\":[", out);
	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sw_profile_sample *sample = &profile->samples.items[i];

		fprintf(out,
			"%s[%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32
			",%" PRIu64 ",%" PRIu64 "]",
			i ? "," : "", sample->process, sample->pid, sample->thread, sample->tid,
			sample->stack, sample->is_base, sample->count, sample->weight);
	}
	fputs("]}</metadata>\n", out);
}

/* All of this is both HTML and XML. */
static void put_page(const struct sw_profile *profile, FILE *out)
{
	struct sw_call_tree tree = sw_call_tree_of(profile);

	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" id=\"root\" width=\"100%%\" height=\"%" PRIu32
		"\">\n<style><![CDATA[\n%s]]></style>\n",
		sw_flame_graph_height(profile, &tree), sw_page_style);
	sw_put_flame_graph(profile, &tree, out);
	free(tree.items);
	fprintf(out,
		"<foreignObject id=\"holder\" width=\"100%%\" height=\"100%%\" display=\"none\">\n%s</foreignObject>\n",
		sw_page_body);
	put_data(profile, out);
	fprintf(out, "<script><![CDATA[\n\"use strict\";\n%s]]></script>\n</svg>\n",
		sw_page_script);
}

void sw_write_svg(const struct sw_profile *profile, FILE *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	put_page(profile, out);
}

void sw_write_html(const struct sw_profile *profile, FILE *out)
{
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n<link rel=\"icon\" href=\"data:,\">\n<title>Flame graph: ",
	      out);
	sw_put_xml(out, profile->measure);
	fputs("</title>\n<body>\n", out);
	put_page(profile, out);
	fputs("</body>\n</html>\n", out);
}
