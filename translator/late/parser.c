/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/late/parser.h"
#include "translator/translate.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534
#define PARSE_SECONDS 120
#define PARSE_MEMORY (16ULL << 30)
#define MAX_TABLE_SIZE (1U << 30)
#define READ_SIZE (1U << 16)

enum parser_exit { PARSED, REFUSED, UNCONFINED };

static bool limit(int resource, rlim_t most)
{
	struct rlimit value = { most, most };

	/* EPERM means that the limit is already lower. */
	return !setrlimit((__rlimit_resource_t)resource, &value) || errno == EPERM;
}

static bool drop_rights(pid_t helper)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { { 0 } };

	if (!geteuid() && (setgroups(0, NULL) || setresgid(NOBODY, NOBODY, NOBODY) ||
			   setresuid(NOBODY, NOBODY, NOBODY)))
		return false;
	alarm(PARSE_SECONDS);
	return !syscall(SYS_capset, &header, none) && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) && !prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) &&
	       getppid() == helper && limit(RLIMIT_FSIZE, 0) && limit(RLIMIT_NPROC, 0) &&
	       limit(RLIMIT_CORE, 0) && limit(RLIMIT_AS, PARSE_MEMORY);
}

/* Writes the table, or the cause of the failure, to `result`. It keeps no other descriptor. */
static enum parser_exit parse(const struct sw_table_request *request, int result, pid_t helper)
{
	struct sw_translate_options options = { .symbols = true,
						.lines = request->flags & SW_REQUEST_LINES,
						.find_debug_file = true };
	struct sw_translation table;
	bool parsed;

	if (dup2(request->descriptor, STDIN_FILENO) < 0 || dup2(result, STDOUT_FILENO) < 0 ||
	    syscall(__NR_close_range, STDERR_FILENO + 1, ~0U, 0) || clearenv() ||
	    !drop_rights(helper))
		return UNCONFINED;
	parsed = sw_translate(request->path, STDIN_FILENO, &options, &table);
	if (parsed)
		fwrite(table.bytes, 1, table.size, stdout);
	else
		fputs(table.error + strnlen(table.error, strlen(request->path) + strlen(": ")),
		      stdout);
	return !fflush(stdout) && parsed ? PARSED : REFUSED;
}

bool sw_reply_append(struct sw_reply *reply, int descriptor)
{
	ssize_t size;

	do {
		size = read(descriptor, SW_EXTEND(reply->bytes, READ_SIZE), READ_SIZE);
		reply->bytes.count -= READ_SIZE - (size_t)(size > 0 ? size : 0);
	} while (size > 0 && reply->bytes.count <= MAX_TABLE_SIZE);
	return size == 0;
}

static void fail(struct sw_reply *reply, const char *cause, size_t length)
{
	struct sw_table_reply *header = (void *)reply->bytes.items;

	/* The cause is shown to the user, and comes from a process that may have been subverted. */
	for (size_t i = 0; i < length && i < sizeof(header->error) - 1; i++)
		header->error[i] = (char)(cause[i] >= ' ' && cause[i] <= '~' ? cause[i] : '?');
	reply->bytes.count = sizeof(*header);
}

void sw_parse_requested_file(const struct sw_table_request *request, struct sw_reply *reply)
{
	const size_t header_size = sizeof(struct sw_table_reply);
	const char *cause = "its parser crashed, or ran out of time or memory";
	pid_t helper = getpid(), parser = -1;
	int ends[2] = { -1, -1 }, status = -1;

	if (!pipe2(ends, O_CLOEXEC))
		parser = fork();
	if (!parser)
		_exit((int)parse(request, ends[1], helper));
	close(ends[1]);
	if (parser > 0 && !sw_reply_append(reply, ends[0]))
		kill(parser, SIGKILL);
	close(ends[0]);
	if (parser < 0 || waitpid(parser, &status, 0) < 0 ||
	    (WIFEXITED(status) && WEXITSTATUS(status) == UNCONFINED))
		cause = "the helper could not start a parser without privileges";
	else if (WIFEXITED(status) && WEXITSTATUS(status) == PARSED)
		return;
	if (WIFEXITED(status) && reply->bytes.count > header_size)
		fail(reply, reply->bytes.items + header_size, reply->bytes.count - header_size);
	else
		fail(reply, cause, strlen(cause));
}
