/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pass/pass.h"

#include "translator/emit.h"
#include "translator/pass/stap_process.h"
#include "util/message.h"
#include "util/output.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

static int fail_on(const char *path)
{
	return sw_fail("%s: %s", path, strerror(errno));
}

/* Replaces the raw data in stap's list of objects with our tables. */
static int rewrite_symbols(const bool needs[SW_NEEDS], const struct sw_target_kernel *kernel,
			   size_t *tables)
{
	static const char path[] = "stap_symbols.c";
	struct sw_stap_objects objects = { 0 };
	struct sw_output output;
	FILE *in = fopen(path, "re");
	bool whole;

	if (!in)
		return fail_on(path);
	if (!sw_output_open(&output, path)) {
		fclose(in);
		return fail_on(path);
	}
	sw_strip_stap_symbols(in, output.stream, &objects);
	whole = !ferror(in);
	fclose(in);
	*tables = sw_embed_tables(output.stream, &objects, needs, kernel);
	sw_stap_objects_deinit(&objects);
	if (!whole)
		sw_output_discard(&output);
	return whole && sw_output_commit(&output) ? SW_EXIT_OK : fail_on(path);
}

static void write_stack_settings(FILE *out, const bool needs[SW_NEEDS], size_t tables)
{
	/* `enable` refuses an installation whose path would need more than these quotes. */
	static const char command[] = "'" SW_BINDIR "/stapwind'";

	fprintf(out, "#define SW_STACKS 1\n#define SW_EMBEDDED_COUNT %zu\n", tables);
	sw_write_needs(out, needs);
	fputs("#define SW_QUOTED_COMMAND ", out);
	sw_emit_literal(out, command, strlen(command));
	fputc('\n', out);
}

static int write_config(const struct sw_pass_request *request, const bool needs[SW_NEEDS],
			size_t tables)
{
	static const char path[] = "stapwind_config.h";
	struct sw_output output;

	if (!sw_output_open(&output, path))
		return fail_on(path);
	fputs("#pragma once\n", output.stream);
	if (!*request->obstacle)
		fputs("#define SW_SUPPORTED 1\n", output.stream);
	if (!*request->obstacle && needs[SW_NEED_STACKS])
		write_stack_settings(output.stream, needs, tables);
	return sw_output_commit(&output) ? SW_EXIT_OK : fail_on(path);
}

/* For runtime/compile-once, which keeps its results in stap's cache. */
static int write_cache_option(void)
{
	static const char path[] = "stapwind_cache_option";
	struct sw_stap_process stap;
	const char *option = "";
	struct sw_output output;

	if (!sw_output_open(&output, path))
		return fail_on(path);
	sw_stap_process_init(&stap);
	for (size_t i = 0; i < stap.words.count && stap.words.items[i]; i++)
		if (!strcmp(stap.words.items[i], "--disable-cache") ||
		    (!*option && !strcmp(stap.words.items[i], "--poison-cache")))
			option = stap.words.items[i];
	fputs(option, output.stream);
	sw_stap_process_deinit(&stap);
	return sw_output_commit(&output) ? SW_EXIT_OK : fail_on(path);
}

int sw_run_pass(const struct sw_pass_request *request)
{
	bool needs[SW_NEEDS] = { false };
	int status = SW_EXIT_OK;
	size_t tables = 0;

	if (!sw_find_needs(request->source, needs) || chdir(dirname(request->source)) != 0)
		return fail_on(request->source);
	if (!sw_find_needs("stap_common.h", needs))
		return fail_on("stap_common.h");
	if (needs[SW_NEED_STACKS] && *request->obstacle)
		sw_warn("%s is not supported, so SystemTap's own unwinder is used",
			request->obstacle);
	else if (needs[SW_NEED_STACKS])
		status = rewrite_symbols(needs, &request->kernel, &tables);
	if (!status)
		status = write_cache_option();
	return status ? status : write_config(request, needs, tables);
}
