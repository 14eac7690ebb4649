/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/kernel_support.h"
#include "cli/setup/installation.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ANSWER 1024

char *sw_ask_hook(const char *kernel_tree)
{
	char answer[MAX_ANSWER] = "";
	int ends[2], status = -1;
	FILE *output;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return sw_asprintf("cannot ask the hook: %s", strerror(errno));
	child = fork();
	if (!child) {
		dup2(ends[1], STDOUT_FILENO);
		execl("/bin/sh", "sh", SW_DATADIR "/cli/setup/ask-hook", SW_HOOK, kernel_tree,
		      NULL);
		_exit(EXIT_FAILURE);
	}
	close(ends[1]);
	output = fdopen(ends[0], "r");
	if (output && fgets(answer, sizeof(answer), output))
		answer[strcspn(answer, "\n")] = '\0';
	if (output)
		fclose(output);
	if (child > 0 && waitpid(child, &status, 0) == child && !status)
		return NULL;
	return sw_asprintf("%s", *answer ? answer : "cannot ask the hook");
}
