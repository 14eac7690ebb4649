/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/rc_file.h"
#include "cli/installation.h"
#include "translator/memory.h"
#include "translator/output.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *our_line(void)
{
	char **options = sw_stap_options();

	return sw_asprintf("%s %s %s", options[0], options[1], options[2]);
}

static char *rc_path(void)
{
	const char *folder = getenv("SYSTEMTAP_DIR"), *home = getenv("HOME");

	if (folder && *folder)
		return sw_asprintf("%s/rc", folder);
	return sw_asprintf("%s/.systemtap/rc", home ? home : "");
}

/* A line that the user has commented out, or added options to, is theirs. */
static bool is_ours(const char *line)
{
	int end = 0;

	sscanf(line, " -BMAKEFILES=%*s -I%*s -D" SW_STAMP_MACRO "%*s %n", &end);
	return end && !line[end];
}

static void read_lines(FILE *in, struct sw_rc_file *rc)
{
	char *expected = our_line(), *line = NULL;
	SW_VECTOR(char) others = { 0 };
	size_t capacity = 0;
	ssize_t size;

	while ((size = getline(&line, &capacity, in)) > 0) {
		if (!is_ours(line))
			memcpy(SW_EXTEND(others, (size_t)size), line, (size_t)size);
		else if (rc->state == SW_RC_DISABLED && strstr(line, expected))
			rc->state = SW_RC_ENABLED;
		else
			rc->state = SW_RC_STALE;
	}
	rc->others = others.items;
	rc->size = others.count;
	free(line);
	free(expected);
}

bool sw_rc_file_init(struct sw_rc_file *rc)
{
	FILE *in;
	int error;

	*rc = (struct sw_rc_file){ .path = rc_path() };
	in = fopen(rc->path, "re");
	if (!in)
		return errno == ENOENT;
	read_lines(in, rc);
	error = ferror(in) ? errno : 0;
	fclose(in);
	errno = error;
	return !error;
}

void sw_rc_file_deinit(struct sw_rc_file *rc)
{
	free(rc->path);
	free(rc->others);
}

bool sw_rc_file_save(const struct sw_rc_file *rc, bool enabled)
{
	char *folder = sw_asprintf("%s", rc->path), *line;
	bool has_folder = !mkdir(dirname(folder), 0777) || errno == EEXIST;
	struct sw_output output;

	free(folder);
	if (!has_folder || !sw_output_open(&output, rc->path))
		return false;
	/* Ours goes first, so that a last line without a newline needs none. */
	if (enabled) {
		line = our_line();
		fprintf(output.stream, "%s\n", line);
		free(line);
	}
	if (rc->size)
		fwrite(rc->others, 1, rc->size, output.stream);
	return sw_output_commit(&output);
}
