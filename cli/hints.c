/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/hints.h"

#include "util/find_program.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_HINTS 3
#define LEAST_SHARE 0.05

/* The weights are those of samples with such a frame. Without lines, only the innermost counts. */
struct lack {
	const struct sw_profile_object *object;
	const char *path;
	uint64_t of_names, of_lines;
	const struct sw_profile_sample *last;
	char *package;
};

static struct lack *weigh_lacks(const struct sw_profile *profile)
{
	struct lack *lacks = sw_calloc(profile->objects.count, sizeof(*lacks));

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sw_profile_sample *sample = &profile->samples.items[i];
		const struct sw_stack *leaf = sw_stack_at(&profile->stacks, sample->stack);

		for (const struct sw_stack *at = sample->is_base ? NULL : leaf; at;
		     at = at->caller) {
			const struct sw_profile_location *location =
				sw_profile_location(profile, (uint32_t)at->frame);
			const struct sw_profile_frame *frame =
				&location->frames[location->frame_count - 1];
			struct lack *lack = &lacks[location->object];

			lack->object = sw_profile_object(profile, location->object);
			lack->path = sw_profile_text(profile, lack->object->path);
			if (!*lack->path ||
			    (*lack->path == '[' && lack->object->kind != SW_CODE_JIT))
				continue;
			if (at == leaf && !frame->file && lack->object->kind != SW_CODE_JIT)
				lack->of_lines += sample->weight;
			if (lack->last != sample && !frame->symbol &&
			    strstr(sw_profile_text(profile, frame->function), "+0x")) {
				lack->of_names += sample->weight;
				lack->last = sample;
			}
		}
	}
	return lacks;
}

static uint64_t weight_of(const struct lack *lack)
{
	return lack->of_names > lack->of_lines ? lack->of_names : lack->of_lines;
}

static int by_weight(const void *left, const void *right)
{
	return SW_COMPARE(weight_of(right), weight_of(left));
}

/* A package may have the file where /usr is left out. */
static const char *without_usr(const char *path)
{
	return strncmp(path, "/usr/", strlen("/usr/")) ? path : path + strlen("/usr");
}

/* Each line is "PACKAGE[:ARCH]: PATH". */
static void read_packages(FILE *in, struct lack *lacks, size_t count)
{
	size_t capacity = 0;
	char *line = NULL;

	while (getline(&line, &capacity, in) > 0) {
		const char *path = strstr(line, ": /");

		line[strcspn(line, "\n")] = 0;
		for (size_t i = 0; path && i < count; i++)
			if (!lacks[i].package &&
			    !strcmp(without_usr(path + 2), without_usr(lacks[i].path)))
				lacks[i].package =
					sw_asprintf("%.*s", (int)strcspn(line, ":, "), line);
	}
	free(line);
}

static void find_packages(struct lack *lacks, size_t count, bool has_dpkg)
{
	const char *words[4 + 2 * MAX_HINTS + 1] = { "rpm", "-qf", "--qf",
						     "[%{=NAME}: %{FILENAMES}\n]" };
	const size_t first = has_dpkg ? 2 : 4;
	posix_spawn_file_actions_t actions;
	size_t used = first;
	int ends[2], error;
	pid_t child;
	FILE *in;

	if (has_dpkg)
		memcpy(words, (const char *[]){ "dpkg-query", "-S" }, first * sizeof(*words));
	for (size_t i = 0; i < count; i++) {
		if (*lacks[i].path != '/' || !strncmp(lacks[i].path, "/home/", strlen("/home/")))
			continue;
		words[used++] = lacks[i].path;
		words[used++] = without_usr(lacks[i].path);
	}
	words[used] = NULL;
	if (used == first || pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawnp(&child, *words, &actions, NULL, (char **)(uintptr_t)words, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	in = fdopen(ends[0], "r");
	if (in) {
		read_packages(in, lacks, count);
		fclose(in);
	}
	if (!error)
		waitpid(child, NULL, 0);
}

static char *remedy_for(const struct lack *lack, bool has_dpkg)
{
	if (lack->object->kind == SW_CODE_JIT)
		return sw_asprintf(
			"have the runtime write /tmp/perf-PID.map, as 'node --perf-basic-prof' and 'jcmd PID Compiler.perfmap' do");
	if (lack->object->kind == SW_CODE_KERNEL)
		return sw_asprintf("install %s, or set DEBUGINFOD_URLS",
				   has_dpkg ? "linux-image-RELEASE-dbg or -dbgsym"
					    : "kernel-debuginfo");
	if (!lack->package)
		return sw_asprintf("build it with -g and do not strip it, or set DEBUGINFOD_URLS");
	return sw_asprintf("install %s%s, or set DEBUGINFOD_URLS", lack->package,
			   has_dpkg ? "-dbgsym or -dbg" : "-debuginfo");
}

void sw_add_hints(struct sw_profile *profile)
{
	const bool has_dpkg = sw_has_program("dpkg-query");
	struct lack *lacks = weigh_lacks(profile);
	size_t count = 0;

	sw_qsort(lacks, profile->objects.count, sizeof(*lacks), by_weight);
	while (count < MAX_HINTS && count < profile->objects.count &&
	       sw_share(weight_of(&lacks[count]), profile->weight) >= LEAST_SHARE)
		count++;
	find_packages(lacks, count, has_dpkg);
	for (size_t i = 0; i < count; i++) {
		char *remedy = remedy_for(&lacks[i], has_dpkg);
		char *hint = sw_asprintf(
			"%s %s. Before you record, %s.",
			lacks[i].object->kind == SW_CODE_JIT ? "Generated code"
							     : basename(lacks[i].path),
			lacks[i].of_names ? "lacks names" : "has no lines or inlined frames",
			remedy);

		sw_intern_text(&profile->hints, sw_profile_keep_text(profile, hint));
		free(hint);
		free(remedy);
		free(lacks[i].package);
	}
	free(lacks);
}
