/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind pass: what runtime/hook.mk runs inside stap's build, before anything is compiled. */
#include "cli/command.h"
#include "cli/setup/installation.h"
#include "translator/emit.h"
#include "translator/pass/embed.h"
#include "util/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum argument { SOURCE = 1, KERNEL_TREE, KERNEL_RELEASE, CPUS, OBSTACLE, FEATURES };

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

static int write_config(char **argv, const bool needs[SW_NEEDS], size_t tables)
{
	static const char path[] = "stapwind_config.h";
	struct sw_output output;

	if (!sw_output_open(&output, path))
		return fail_on(path);
	fputs("#pragma once\n", output.stream);
	for (char **feature = argv + FEATURES; *feature; feature++)
		fprintf(output.stream, "#define SW_HAVE_%s 1\n", *feature);
	if (!*argv[OBSTACLE])
		fputs("#define SW_SUPPORTED 1\n", output.stream);
	if (!*argv[OBSTACLE] && needs[SW_NEED_STACKS])
		write_stack_settings(output.stream, needs, tables);
	return sw_output_commit(&output) ? SW_EXIT_OK : fail_on(path);
}

static int run(int argc, char **argv)
{
	struct sw_target_kernel kernel;
	bool needs[SW_NEEDS] = { false };
	int status = SW_EXIT_OK;
	size_t tables = 0;

	if (argc < FEATURES)
		return sw_fail_usage("pass", "too few arguments");
	kernel = (struct sw_target_kernel){ argv[KERNEL_TREE], argv[KERNEL_RELEASE], argv[CPUS] };
	if (!sw_find_needs(argv[SOURCE], needs) || chdir(dirname(argv[SOURCE])) != 0)
		return fail_on(argv[SOURCE]);
	if (!sw_find_needs("stap_common.h", needs))
		return fail_on("stap_common.h");
	if (needs[SW_NEED_STACKS] && *argv[OBSTACLE])
		sw_warn("%s is not supported, so SystemTap's own unwinder is used", argv[OBSTACLE]);
	else if (needs[SW_NEED_STACKS])
		status = rewrite_symbols(needs, &kernel, &tables);
	return status ? status : write_config(argv, needs, tables);
}

static const struct sw_command pass_command = {
	.name = "pass",
	.usage = "SCRIPT_SOURCE KERNEL_TREE RELEASE CPUS OBSTACLE [FEATURE...]\n\n"
		 "Internal: stap's build runs this.",
	.run = run,
};
SW_REGISTER_COMMAND(pass_command);
