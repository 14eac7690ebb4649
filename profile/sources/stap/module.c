/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/stap/module.h"

#include "objfile/locate.h"
#include "runtime/unwind/table/table.h"
#include "util/cache.h"
#include "util/find_program.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCRIPT SW_DATADIR "/profile/sources/stap/profile.stp"

static intmax_t modified_at(const char *path)
{
	struct stat status;

	return path && !stat(path, &status) ? status.st_mtime : 0;
}

/* The name stands for all that goes into the module. */
static char *module_name(const char *installation)
{
	const char *named_tree = getenv("STAPWIND_KERNEL_TREE");
	char *stap = sw_find_program("stap"), *symbols, *facts;
	struct utsname host = { 0 };
	uint64_t hash;

	if (!named_tree)
		uname(&host);
	symbols = named_tree ? sw_asprintf("%s/Module.symvers", named_tree)
			     : sw_asprintf("/lib/modules/%s/build/Module.symvers", host.release);
	facts = sw_asprintf("%s %s %s %s %jd %jd %jd", installation, host.release, host.version,
			    symbols, modified_at(symbols), modified_at(stap), modified_at(SCRIPT));
	hash = sw_content_hash(0, facts, strlen(facts));
	free(facts);
	free(symbols);
	free(stap);
	return sw_asprintf("stapwind_%016" PRIx64, hash);
}

/* stap writes the module into its current folder, and prints its name. */
static bool build(char *name, const char *folder)
{
	char script[] = SCRIPT;
	char *arguments[] = { "stapwind",
			      "stap",
			      script,
			      "-p4",
			      "-m",
			      name,
			      "-g",
			      "-DMAXBACKTRACE=512",
			      "-DMAXSKIPPED=2000000000",
			      "-DSTP_NO_OVERLOAD",
			      NULL };
	char *self = realpath("/proc/self/exe", NULL);
	posix_spawn_file_actions_t actions;
	int error, status = 0;
	pid_t child;

	fputs("stapwind: building the profiler's module, once for this kernel\n", stderr);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addchdir_np(&actions, folder);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawn(&child, self ? self : "/proc/self/exe", &actions, NULL, arguments,
			    environ);
	posix_spawn_file_actions_destroy(&actions);
	free(self);
	if (error)
		sw_fail("cannot start 'stapwind stap': %s", strerror(error));
	else if (waitpid(child, &status, 0) != child || status)
		sw_fail("stap could not build the module ('stapwind doctor' checks this machine)");
	return !error && !status;
}

static bool copy(const char *from, const char *to)
{
	FILE *in = fopen(from, "re");
	struct sw_output output;
	char bytes[BUFSIZ];
	bool is_copied = in && sw_output_open(&output, to);

	for (size_t size; is_copied && (size = fread(bytes, 1, sizeof(bytes), in));)
		fwrite(bytes, 1, size, output.stream);
	if (is_copied && ferror(in))
		sw_output_discard(&output);
	is_copied = is_copied && !ferror(in) && sw_output_commit(&output);
	if (in)
		fclose(in);
	return is_copied;
}

/* Where the cache keeps a module of that name, or null if there is no cache. */
static char *cached_path(const char *name)
{
	const int cache = sw_open_cache();
	char *link = sw_path_of_descriptor(cache),
	     *folder = cache < 0 ? NULL : realpath(link, NULL);
	char *path = folder ? sw_asprintf("%s/%s.ko", folder, name) : NULL;

	if (cache >= 0)
		close(cache);
	free(folder);
	free(link);
	return path;
}

char *sw_profiler_module(const char *installation, const char *folder)
{
	char *name = module_name(installation), *cached = cached_path(name), *path = NULL;

	/* The new time keeps it from being removed as unused. */
	if (cached && (!utimensat(AT_FDCWD, cached, NULL, AT_SYMLINK_NOFOLLOW) ||
		       (errno == EROFS && !access(cached, R_OK))))
		path = sw_asprintf("%s", cached);
	else if (build(name, folder))
		path = sw_asprintf("%s/%s.ko", folder, name);
	if (path && cached && strcmp(path, cached) != 0 && copy(path, cached)) {
		unlink(path);
		free(path);
		path = sw_asprintf("%s", cached);
	}
	free(cached);
	free(name);
	return path;
}
