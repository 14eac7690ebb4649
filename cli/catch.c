/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* `stapwind catch`: becomes the command, with the library that reports crashes preloaded. */
#include "cli/command.h"
#include "cli/setup/installation.h"
#include "lib/crash/crash.h"
#include "objfile/locate.h"
#include "util/find_program.h"
#include "util/memory.h"

#include <errno.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOAD_NAME "libstapwind-catch.so"

/* As a shell's. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* The library is named too: the preload's own search path is wrong in a moved installation. */
static int add_to_environment(const char *self, const char *preload)
{
	const char *others = getenv("LD_PRELOAD");
	int folder_length = (int)(strrchr(preload, '/') - preload);
	char *list;
	bool failed;

	list = sw_asprintf("%s%s%s:%.*s/libstapwind.so.0", others ? others : "",
			   others && *others ? ":" : "", preload, folder_length, preload);
	failed = setenv("LD_PRELOAD", list, 1) || setenv(SW_COMMAND_VARIABLE, self, 1);
	free(list);
	return failed ? sw_fail("environment: %s", strerror(errno)) : SW_EXIT_OK;
}

static const char *why_no_preload(Elf *elf, const struct stat *status)
{
	GElf_Phdr header;

	if (((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
	    ((status->st_mode & S_ISGID) && status->st_gid != getgid()))
		return "changes its user or group";
	if (elf_kind(elf) != ELF_K_ELF)
		return NULL;
	if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
		return sizeof(void *) == 8 ? "is a 32-bit program" : "is a 64-bit program";
	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_INTERP)
			return NULL;
	return "is statically linked";
}

static void warn_if_out_of_reach(const char *name)
{
	char *path = sw_find_program(name);
	int fd = path ? sw_open_regular_file(path) : -1;
	const char *reason = NULL;
	struct stat status;
	Elf *elf;

	free(path);
	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!fstat(fd, &status))
		reason = why_no_preload(elf, &status);
	if (reason)
		sw_warn("%s %s, so its own crash will not be reported", name, reason);
	elf_end(elf);
	close(fd);
}

static int run_catch(int argc, char **argv)
{
	bool has_separator = argc > 1 && !strcmp(argv[1], "--");
	char **words = argv + 1 + has_separator, *self, *preload;
	int status;

	if (!*words)
		return sw_fail_usage("catch", "no command to run");
	if (!has_separator && **words == '-')
		return sw_fail_usage("catch", "unknown option '%s'", *words);
	preload = sw_find_preload(PRELOAD_NAME);
	if (!preload)
		return SW_EXIT_FAILURE;
	self = realpath("/proc/self/exe", NULL);
	if (!self)
		self = sw_asprintf(SW_BINDIR "/stapwind");
	status = add_to_environment(self, preload);
	free(preload);
	free(self);
	if (status)
		return status;
	warn_if_out_of_reach(*words);
	execvp(*words, words);
	status = errno;
	sw_fail("%s: %s", *words, strerror(status));
	return status == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static const struct sw_command catch_command = {
	.name = "catch",
	.summary = "run a command, and print its stack if it crashes",
	.usage = "[--] COMMAND [ARGUMENT...]\n\n"
		 "The report goes to standard error, for the programs that COMMAND starts too.\n"
		 "The program still dies of its own signal, and dumps its core.",
	.examples = "  stapwind catch -- ./server --port 8080",
	.run = run_catch,
};
SW_REGISTER_COMMAND(catch_command);
