/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind helper: gives a running script the tables of the files that it meets. */
#include "cli/command.h"
#include "translator/late/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

static int run(int argc, char **argv)
{
	sigset_t none;
	int channel;

	if (argc != 2)
		return sw_fail_usage("helper", "name one script's file in /proc");
	/* stapio starts us with signals blocked, and the parser's time limit needs SIGALRM. */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGCHLD, SIG_DFL);
	/* A limit on file sizes must cost only the cache's entry. */
	signal(SIGXFSZ, SIG_IGN);
	channel = open(argv[1], O_RDWR | O_CLOEXEC);
	if (channel < 0)
		return sw_fail("%s: %s", argv[1],
			       errno == EBUSY ? "the script has a helper already"
					      : strerror(errno));
	return sw_serve_tables(argv[1], channel);
}

static const struct sw_command helper_command = {
	.name = "helper",
	.usage = "/proc/stapwind_MODULE\n\nServes a running script's tables until it ends. "
		 "The script starts one by itself;\nrun this to replace one that has died.",
	.examples = "  stapwind helper /proc/stapwind_trace",
	.run = run,
};
SW_REGISTER_COMMAND(helper_command);
