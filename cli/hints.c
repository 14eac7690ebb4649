/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/hints.h"

#include "profile/sources/jit.h"
#include "runtime/unwind/frame.h"
#include "util/find_program.h"

#include <fcntl.h>
#include <fnmatch.h>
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

static bool has_file(const struct sw_profile *profile, const char *pattern)
{
	for (uint32_t i = 0; i < profile->objects.count; i++)
		if (!fnmatch(pattern, sw_profile_text(profile, sw_profile_object(profile, i)->path),
			     0))
			return true;
	return false;
}

/* Null unless the profile has met a runtime whose flags are known. */
static const char *jit_flags(const struct sw_profile *profile)
{
	if (has_file(profile, "*/libjvm.so"))
		return "give java " SW_JAVA_FRAME_FLAG " " SW_JAVA_NAME_FLAGS;
	if (has_file(profile, "*/node") || has_file(profile, "*/libnode.so*"))
		return "give node " SW_NODE_NAME_FLAGS;
	return NULL;
}

static char *remedy_for(const struct sw_profile *profile, const struct lack *lack, bool has_dpkg)
{
	if (lack->object->kind == SW_CODE_JIT && jit_flags(profile))
		return sw_asprintf("%s, or use 'stapwind profile --jit'", jit_flags(profile));
	if (lack->object->kind == SW_CODE_JIT)
		return sw_asprintf("have the runtime write /tmp/perf-PID.map or a jitdump");
	if (lack->object->kind == SW_CODE_KERNEL)
		return sw_asprintf("install %s, or set DEBUGINFOD_URLS",
				   has_dpkg ? "linux-image-RELEASE-dbg or -dbgsym"
					    : "kernel-debuginfo");
	if (!lack->package)
		return sw_asprintf("build it with -g and do not strip it, or set DEBUGINFOD_URLS");
	return sw_asprintf("install %s%s, or set DEBUGINFOD_URLS", lack->package,
			   has_dpkg ? "-dbgsym or -dbg" : "-debuginfo");
}

/* The weight of the samples in which generated code was the first to have no rule. */
static uint64_t weigh_jit_gaps(const struct sw_profile *profile)
{
	uint64_t weight = 0;

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sw_profile_sample *sample = &profile->samples.items[i];
		const struct sw_profile_location *location = NULL;
		bool has_jit = false;

		for (const struct sw_stack *at = sw_stack_at(&profile->stacks, sample->stack); at;
		     at = at->caller) {
			location = sw_profile_location(profile, (uint32_t)at->frame);
			has_jit |=
				sw_profile_object(profile, location->object)->kind == SW_CODE_JIT;
		}
		if (has_jit && !sample->is_base &&
		    strstr(sw_profile_text(profile, location->frames[0].function),
			   sw_stop_text(SW_STOP_NO_DATA)))
			weight += sample->weight;
	}
	return weight;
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
		char *remedy = remedy_for(profile, &lacks[i], has_dpkg);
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
	if (has_file(profile, "*/libjvm.so") &&
	    sw_share(weigh_jit_gaps(profile), profile->weight) >= LEAST_SHARE)
		sw_intern_text(
			&profile->hints,
			"Java's frames are guesses, unless it is started with " SW_JAVA_FRAME_FLAG
			" and sampled by 'stapwind profile'.");
	free(lacks);
}
