/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind helper: gives a running script the tables of the files that it meets. */
#include "cli/command.h"
#include "translator/late/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool answer(int channel, int cache, const struct sw_table_request *request)
{
	struct sw_table_reply header = { .version = SW_PROTOCOL_VERSION, .file = request->file };
	struct sw_reply reply = { 0 };
	bool sent;

	memcpy(SW_EXTEND(reply.bytes, sizeof(header)), &header, sizeof(header));
	if (!sw_load_cached_table(cache, request, &reply)) {
		sw_parse_requested_file(request, &reply);
		sw_store_cached_table(cache, request, &reply);
	}
	sent = write(channel, reply.bytes.items, reply.bytes.count) == (ssize_t)reply.bytes.count;
	free(reply.bytes.items);
	return sent;
}

static int serve(const char *path, int channel, int cache)
{
	struct sw_table_request request;
	ssize_t size;

	while ((size = read(channel, &request, sizeof(request))) > 0) {
		if (size != sizeof(request) || request.version != SW_PROTOCOL_VERSION)
			return sw_fail("%s: not a script of this version of Stapwind", path);
		request.path[sizeof(request.path) - 1] = '\0';
		if (!answer(channel, cache, &request))
			return sw_fail("%s: %s", path, strerror(errno));
		close(request.descriptor);
	}
	return size ? sw_fail("%s: %s", path, strerror(errno)) : SW_EXIT_OK;
}

static int run(int argc, char **argv)
{
	sigset_t none;
	int channel;

	if (argc != 2)
		return sw_fail_usage("helper", "name one script's file in /proc");
	/* stapio's children inherit its blocked signals, which would keep the parser's alarm from
	 * it. */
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
	return serve(argv[1], channel, sw_open_table_cache());
}

static const struct sw_command helper_command = {
	.name = "helper",
	.usage = "/proc/stapwind_MODULE\n\nServes a running script's tables until it ends. "
		 "The script starts one by itself;\nrun this to replace one that has died.",
	.examples = "  stapwind helper /proc/stapwind_trace",
	.run = run,
};
SW_REGISTER_COMMAND(helper_command);
