/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The internal command that a crashing program starts, to have names added to its report. */
#include "cli/catch/draft.h"
#include "cli/command.h"
#include "lib/crash/crash.h"

#include <stdlib.h>
#include <unistd.h>

/* All or nothing: if this fails, the library prints the report itself. */
static int run_naming(int argc, char **argv)
{
	int status = SW_EXIT_OK;
	char *text = NULL;
	size_t size = 0;
	FILE *out;

	if (argc > 1)
		return sw_fail_usage(argv[0], "it takes no arguments");
	out = open_memstream(&text, &size);
	if (!out)
		return sw_fail("out of memory");
	if (!sw_complete_draft(stdin, getppid(), out))
		status = sw_fail("standard input: not a list of frames");
	if (fclose(out))
		status = sw_fail("out of memory");
	/* Unbuffered, it takes one write, and so does not mix with another process's report. */
	setvbuf(stdout, NULL, _IONBF, 0);
	if (!status)
		fwrite(text, 1, size, stdout);
	free(text);
	return status;
}

static const struct sw_command naming_command = {
	.name = SW_NAMING_COMMAND,
	.usage = "<FRAMES\n\nInternal: libstapwind runs it to report a crash.",
	.run = run_naming,
};
SW_REGISTER_COMMAND(naming_command);
