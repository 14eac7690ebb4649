/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/early_end.h"

#include "runtime/unwind/base.h"
#include "util/message.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *unfinished_file;
static char last_words[PATH_MAX + 64];

static void end_early(int number)
{
	if (unfinished_file)
		unlink(unfinished_file);
	if (number == SIGABRT || number == SIGBUS || number == SIGFPE) {
		(void)!write(STDERR_FILENO, last_words, strlen(last_words));
		_exit(SW_EXIT_FAILURE);
	}
	signal(number, SIG_DFL);
	raise(number);
}

void sw_prepare_for_early_end(const char *folder, const char *temporary)
{
	static const int signals[] = { SIGABRT, SIGBUS, SIGFPE, SIGINT, SIGTERM, SIGHUP };

	unfinished_file = temporary;
	snprintf(last_words, sizeof(last_words),
		 "stapwind: %s: the trace is truncated or damaged\n", folder);
	for (size_t i = 0; i < SW_COUNT(signals); i++)
		if (signal(signals[i], end_early) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

void sw_forget_unfinished_file(void)
{
	unfinished_file = NULL;
}
