/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/pass/dropped.h"
#include "cli/command.h"
#include "cli/stap_options.h"
#include "translator/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_GENERATIONS 16

static FILE *open_process_file(long pid, const char *name)
{
	char *path = sw_asprintf("/proc/%ld/%s", pid, name);
	FILE *file = fopen(path, "re");

	free(path);
	return file;
}

/* Returns 0 if there is none. */
static long find_stap(void)
{
	long pid = getppid();

	for (unsigned i = 0; i < MAX_GENERATIONS && pid > 1; i++) {
		FILE *file = open_process_file(pid, "stat");
		char line[128] = "";
		const char *name_end;

		if (!file)
			break;
		name_end = fgets(line, sizeof(line), file) ? strrchr(line, ')') : NULL;
		fclose(file);
		if (strstr(line, " (stap) "))
			return pid;
		pid = name_end ? strtol(name_end + strlen(") S"), NULL, 10) : 0;
	}
	return 0;
}

static bool is_listed(const struct sw_stap_objects *listed, int fd)
{
	struct stat named, known;

	for (size_t i = 0; i < listed->list.count && !fstat(fd, &named); i++)
		if (!stat(listed->list.items[i].path, &known) && known.st_dev == named.st_dev &&
		    known.st_ino == named.st_ino)
			return true;
	return false;
}

static void explain(const struct sw_stap_objects *listed, long stap, const char *name)
{
	char *path = *name == '/' ? sw_asprintf("%s", name)
				  : sw_asprintf("/proc/%ld/cwd/%s", stap, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct sw_elf_file file = { 0 };
	const char *fault = NULL;

	if (fd < 0)
		fault = strerror(errno);
	else if (is_listed(listed, fd))
		close(fd);
	else
		fault = sw_elf_open(&file, fd);
	if (fault)
		sw_warn("%s: %s", name, fault);
	sw_elf_close(&file);
	free(path);
}

void sw_explain_dropped_files(const struct sw_stap_objects *listed)
{
	long stap = find_stap();
	FILE *command_line = stap ? open_process_file(stap, "cmdline") : NULL;
	SW_VECTOR(char *) words = { 0 };
	bool has_sysroot = false;
	char *word = NULL, *name;
	size_t capacity = 0;

	if (!command_line)
		return;
	while (getdelim(&word, &capacity, '\0', command_line) > 0) {
		*SW_PUSH(words) = sw_asprintf("%s", word);
		has_sysroot |= !strncmp(word, "--sysroot", strlen("--sysroot"));
	}
	*SW_PUSH(words) = NULL;
	/* Under a sysroot, the names are not paths of ours. */
	for (int i = 0; !has_sysroot && (name = sw_next_stap_value(words.items, &i, 'd')); i++)
		if (strchr(name, '/'))
			explain(listed, stap, name);
	while (words.count)
		free(words.items[--words.count]);
	free(words.items);
	free(word);
	fclose(command_line);
}
