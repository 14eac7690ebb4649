/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pass/stap_process.h"
#include "objfile/elf_file.h"
#include "translator/pass/stap_options.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_GENERATIONS 32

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

/* From malloc. */
static char *absolute_path(const struct sw_stap_process *stap, const char *path)
{
	return *path == '/' ? sw_asprintf("%s", path)
			    : sw_asprintf("/proc/%ld/cwd/%s", stap->pid, path);
}

void sw_stap_process_init(struct sw_stap_process *stap)
{
	static const char option[] = "--sysroot=";
	const char *previous = "";
	size_t capacity = 0;
	FILE *command_line;
	char *word = NULL;

	*stap = (struct sw_stap_process){ .pid = find_stap() };
	command_line = stap->pid ? open_process_file(stap->pid, "cmdline") : NULL;
	while (command_line && getdelim(&word, &capacity, '\0', command_line) > 0) {
		bool follows_option = !strcmp(previous, "--sysroot");

		if (!stap->sysroot && (follows_option || !strncmp(word, option, strlen(option))))
			stap->sysroot =
				absolute_path(stap, word + (follows_option ? 0 : strlen(option)));
		previous = *SW_PUSH(stap->words) = sw_asprintf("%s", word);
	}
	*SW_PUSH(stap->words) = NULL;
	free(word);
	if (command_line)
		fclose(command_line);
}

void sw_stap_process_deinit(struct sw_stap_process *stap)
{
	while (stap->words.count)
		free(stap->words.items[--stap->words.count]);
	free(stap->words.items);
	free(stap->sysroot);
}

char *sw_path_on_host(const struct sw_stap_process *stap, const char *path)
{
	char *inside =
		stap->sysroot ? sw_asprintf("%s/%s", stap->sysroot, path + (*path == '/')) : NULL;

	if (inside && !access(inside, F_OK))
		return inside;
	free(inside);
	return absolute_path(stap, path);
}

static bool is_listed(const struct sw_stap_process *stap, const struct sw_stap_objects *listed,
		      int fd)
{
	struct stat named, known;
	bool found = false;

	for (size_t i = 0; i < listed->list.count && !found && !fstat(fd, &named); i++) {
		char *path = sw_path_on_host(stap, listed->list.items[i].path);

		found = !stat(path, &known) && known.st_dev == named.st_dev &&
			known.st_ino == named.st_ino;
		free(path);
	}
	return found;
}

static void explain(const struct sw_stap_process *stap, const struct sw_stap_objects *listed,
		    const char *name)
{
	char *path = sw_path_on_host(stap, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct sw_elf_file file = { 0 };
	const char *fault = NULL;

	if (fd < 0)
		fault = strerror(errno);
	else if (is_listed(stap, listed, fd))
		close(fd);
	else
		fault = sw_elf_open(&file, fd);
	if (fault)
		sw_warn("%s: %s", name, fault);
	sw_elf_close(&file);
	free(path);
}

void sw_explain_dropped_files(const struct sw_stap_process *stap,
			      const struct sw_stap_objects *listed)
{
	const char *name;

	for (int i = 0; (name = sw_next_stap_value(stap->words.items, &i, 'd')); i++)
		if (strchr(name, '/'))
			explain(stap, listed, name);
}
