/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/late/parser.h"
#include "objfile/debug_file.h"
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
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534
#define PARSE_SECONDS 120
#define PARSE_MEMORY (16ULL << 30)
#define MAX_TABLE_SIZE (1U << 30)
#define READ_SIZE (1U << 16)

enum parser_exit { PARSED, REFUSED, UNCONFINED };

/* Reads the file from standard input. Writes its result, or the cause of its failure, to stdout. */
typedef bool parser_fn(const struct sw_table_request *request);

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

static bool write_table(const struct sw_table_request *request)
{
	struct sw_translate_options options = { .symbols = true,
						.lines = request->flags & SW_REQUEST_LINES,
						.find_debug_file = true };
	struct sw_translation table;
	bool parsed = sw_translate(request->path, STDIN_FILENO, &options, &table);

	if (parsed)
		fwrite(table.bytes, 1, table.size, stdout);
	else
		fputs(table.error + strnlen(table.error, strlen(request->path) + strlen(": ")),
		      stdout);
	return parsed;
}

static void note_skipped(void *context, const char *path, const char *fault)
{
	struct sw_debug_finding *finding = context;

	if (!*finding->skipped)
		snprintf(finding->skipped, sizeof(finding->skipped),
			 "%.150s, which user %u cannot use: %.60s", path, geteuid(), fault);
}

static bool write_debug_finding(const struct sw_table_request *request)
{
	struct sw_debug_finding finding = { 0 };
	struct sw_elf_file file, debug;
	const struct sw_debug_request search = {
		.file = &file, .path = request->path, .skipped = note_skipped, .context = &finding
	};
	struct stat status;

	if (sw_elf_open(&file, STDIN_FILENO))
		return false;
	free(sw_find_debug_file(&search, &debug));
	if (debug.elf && !fstat(debug.fd, &status))
		finding = (struct sw_debug_finding){
			.stamp = { status.st_dev, status.st_ino, (sw_u64)status.st_size,
				   (sw_u64)status.st_ctim.tv_sec, (sw_u64)status.st_ctim.tv_nsec }
		};
	return fwrite(&finding, sizeof(finding), 1, stdout) == 1;
}

/* It keeps no other descriptor than the file's and `result`. */
static enum parser_exit run_confined(parser_fn *parse, const struct sw_table_request *request,
				     int result, pid_t helper)
{
	bool parsed;

	if (dup2(request->descriptor, STDIN_FILENO) < 0 || dup2(result, STDOUT_FILENO) < 0 ||
	    syscall(__NR_close_range, STDERR_FILENO + 1, ~0U, 0) || clearenv() ||
	    !drop_rights(helper))
		return UNCONFINED;
	parsed = parse(request);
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

/* The text is shown to the user, and comes from a process that may have been subverted. */
static void copy_printable(char *to, size_t size, const char *from, size_t length)
{
	size_t i;

	for (i = 0; i < length && i < size - 1 && from[i]; i++)
		to[i] = (char)(from[i] >= ' ' && from[i] <= '~' ? from[i] : '?');
	memset(to + i, 0, size - i);
}

static void fail(struct sw_reply *reply, const char *cause, size_t length)
{
	struct sw_table_reply *header = (void *)reply->bytes.items;

	copy_printable(header->error, sizeof(header->error), cause, length);
	reply->bytes.count = sizeof(*header);
}

/* Appends what the child writes. Gives its status as waitpid does, or -1 if it did not start. */
static int run_in_child(parser_fn *parse, const struct sw_table_request *request,
			struct sw_reply *output)
{
	pid_t helper = getpid(), parser = -1;
	int ends[2] = { -1, -1 }, status;

	if (!pipe2(ends, O_CLOEXEC))
		parser = fork();
	if (!parser)
		_exit((int)run_confined(parse, request, ends[1], helper));
	close(ends[1]);
	if (parser > 0 && !sw_reply_append(output, ends[0]))
		kill(parser, SIGKILL);
	close(ends[0]);
	return parser < 0 || waitpid(parser, &status, 0) < 0 ? -1 : status;
}

bool sw_find_requested_debug_file(const struct sw_table_request *request,
				  struct sw_debug_finding *finding)
{
	struct sw_reply output = { 0 };
	bool has_searched = !run_in_child(write_debug_finding, request, &output) &&
			    output.bytes.count == sizeof(*finding);

	*finding = (struct sw_debug_finding){ 0 };
	if (has_searched)
		memcpy(finding, output.bytes.items, sizeof(*finding));
	copy_printable(finding->skipped, sizeof(finding->skipped), finding->skipped,
		       sizeof(finding->skipped));
	free(output.bytes.items);
	return has_searched;
}

void sw_parse_requested_file(const struct sw_table_request *request, struct sw_reply *reply)
{
	const size_t header_size = sizeof(struct sw_table_reply);
	const char *cause = "its parser crashed, or ran out of time or memory";
	const int status = run_in_child(write_table, request, reply);

	if (status < 0 || (WIFEXITED(status) && WEXITSTATUS(status) == UNCONFINED))
		cause = "the helper could not start a parser without privileges";
	else if (WIFEXITED(status) && WEXITSTATUS(status) == PARSED)
		return;
	if (WIFEXITED(status) && reply->bytes.count > header_size)
		fail(reply, reply->bytes.items + header_size, reply->bytes.count - header_size);
	else
		fail(reply, cause, strlen(cause));
}
