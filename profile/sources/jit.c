/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/jit.h"

#include "snapshot/live/process.h"
#include "util/message.h"

#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void sw_forget_jit_names(struct sw_jit_processes *processes)
{
	for (size_t i = 0; i < processes->all.count; i++) {
		struct sw_jit_process *process = &processes->all.items[i];

		sw_jit_names_deinit(&process->names);
		*process = (struct sw_jit_process){ .dump_path = process->dump_path };
	}
}

void sw_jit_processes_deinit(struct sw_jit_processes *processes)
{
	sw_forget_jit_names(processes);
	for (size_t i = 0; i < processes->all.count; i++)
		free(processes->all.items[i].dump_path);
	free(processes->all.items);
	sw_interner_deinit(&processes->pids);
}

static struct sw_jit_process *process_of(struct sw_jit_processes *processes, uint32_t pid)
{
	const uint32_t number = sw_intern(&processes->pids, &pid, sizeof(pid));

	if (number == processes->all.count)
		*SW_PUSH(processes->all) = (struct sw_jit_process){ 0 };
	return &processes->all.items[number];
}

void sw_note_jitdump(struct sw_jit_processes *processes, uint32_t pid, const char *path)
{
	struct sw_jit_process *process = process_of(processes, pid);

	free(process->dump_path);
	process->dump_path = sw_asprintf("%s", path);
}

bool sw_has_jitdump(const struct sw_jit_processes *processes, uint32_t pid)
{
	uint32_t number;

	return sw_interner_find(&processes->pids, &pid, sizeof(pid), &number) &&
	       processes->all.items[number].dump_path;
}

static bool is_jvm(const struct sw_live_process *process)
{
	for (size_t i = 0; i < process->mappings.count; i++)
		if (!strcmp(basename(process->mappings.items[i].path), "libjvm.so"))
			return true;
	return false;
}

/*
 * The jcmd beside the JVM would be a program of that user's choice, so it is the one in our PATH.
 * It gets no environment, which would have it write a map of its own.
 */
static void ask_jvm(pid_t pid)
{
	char *number = sw_asprintf("%d", pid);
	const char *words[] = { "jcmd", number, "Compiler.perfmap", NULL };
	posix_spawn_file_actions_t actions;
	int error, status = 0;
	pid_t child;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	error = posix_spawnp(&child, *words, &actions, NULL, (char **)(uintptr_t)words,
			     (char *[]){ NULL });
	posix_spawn_file_actions_destroy(&actions);
	if (!error)
		waitpid(child, &status, 0);
	if (error || status)
		sw_warn("'jcmd %d Compiler.perfmap' failed%s, so Java's names may be missing or old",
			pid, error ? " to start (it is part of the JDK)" : "");
	free(number);
}

static void read_live_names(struct sw_jit_process *process, pid_t pid, bool asks_jvm)
{
	struct sw_live_process live;

	sw_live_process_init(&live, pid);
	if (asks_jvm && is_jvm(&live))
		ask_jvm(pid);
	sw_read_live_perf_map(&process->names, &live, sw_process_status(pid, "NStgid"));
	if (process->dump_path)
		sw_read_jitdump(&process->names, live.root, process->dump_path);
	else
		sw_read_live_jitdumps(&process->names, &live);
	sw_live_process_deinit(&live);
}

const struct sw_jit_names *sw_jit_names_of(struct sw_jit_processes *processes, uint32_t pid,
					   bool is_offline, const char *sysroot)
{
	struct sw_jit_process *process = process_of(processes, pid);

	if (!process->has_names && !is_offline) {
		read_live_names(process, (pid_t)pid, processes->asks_jvms);
	} else if (!process->has_names) {
		sw_jit_names_init(&process->names, sysroot, pid);
		if (process->dump_path)
			sw_read_jitdump(&process->names, sysroot, process->dump_path);
	}
	process->has_names = true;
	return &process->names;
}

/* The user's own options come last, and so win. */
static void add_options(const char *variable, const char *options)
{
	const char *own = getenv(variable);
	char *all = sw_asprintf("%s%s%s", options, own ? " " : "", own ? own : "");

	setenv(variable, all, true);
	free(all);
}

char **sw_prepare_jit_command(char **command)
{
	/* V8 would leave an empty log in the current folder. NODE_OPTIONS does not take these. */
	static char without_log[][32] = { "--no-logfile-per-isolate", "--logfile=/dev/null" };
	SW_VECTOR(char *) words = { 0 };

	/* Before Java 16, a JVM cannot write a map. */
	add_options("JAVA_TOOL_OPTIONS",
		    "-XX:+IgnoreUnrecognizedVMOptions " SW_JAVA_FRAME_FLAG " " SW_JAVA_NAME_FLAGS);
	add_options("NODE_OPTIONS", SW_NODE_NAME_FLAGS);
	/* NOLINTBEGIN(bugprone-sizeof-expression): the elements are pointers */
	*SW_PUSH(words) = *command;
	if (!strcmp(basename(*command), "node") || !strcmp(basename(*command), "nodejs")) {
		*SW_PUSH(words) = without_log[0];
		*SW_PUSH(words) = without_log[1];
	}
	while (*command)
		*SW_PUSH(words) = *++command;
	/* NOLINTEND(bugprone-sizeof-expression) */
	return words.items;
}
