/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/outputs.h"

#include "profile/writers/writers.h"
#include "util/message.h"
#include "util/output.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool sw_take_output_option(struct sw_profile_outputs *outputs, int option, const char *value)
{
	if (option == 'o')
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
		*SW_PUSH(outputs->paths) = value;
	outputs->shows_threads |= option == 'T';
	outputs->view.omits_kernel |= option == 'U';
	outputs->view.omits_user |= option == 'K';
	return strchr("oTUK", option);
}

/* Without a profile, only finds out whether one could be written. */
static int write_output(const char *path, const struct sw_profile *profile)
{
	struct sw_output output;

	if (!sw_output_open(&output, path))
		return sw_fail("%s: %s", path, strerror(errno));
	if (!profile) {
		sw_output_discard(&output);
		return SW_EXIT_OK;
	}
	sw_profile_writer_for(path)(profile, output.stream);
	return sw_output_commit(&output) ? SW_EXIT_OK : sw_fail("%s: %s", path, strerror(errno));
}

int sw_check_outputs(const struct sw_profile_outputs *outputs, const char *command)
{
	if (outputs->view.omits_user && outputs->view.omits_kernel)
		return sw_fail_usage(command,
				     "give only one of --user and --kernel; the default is both");
	for (size_t i = 0; i < outputs->paths.count; i++) {
		const char *path = outputs->paths.items[i];

		if (!sw_profile_writer_for(path))
			return sw_fail_usage(
				command, "%s: the name must end in " SW_PROFILE_EXTENSIONS, path);
		if (write_output(path, NULL))
			return SW_EXIT_FAILURE;
	}
	return SW_EXIT_OK;
}

int sw_write_outputs(const struct sw_profile_outputs *outputs, struct sw_profile *profile,
		     uint64_t number)
{
	int status = SW_EXIT_OK;

	profile->shows_threads = outputs->shows_threads;
	for (size_t i = 0; i < outputs->paths.count; i++) {
		const char *path = outputs->paths.items[i], *extension = sw_profile_extension(path);
		char *numbered = sw_asprintf("%.*s.%06" PRIu64 "%s", (int)(extension - path), path,
					     number, extension);

		status |= write_output(number ? numbered : path, profile);
		free(numbered);
	}
	return status;
}

static uint64_t last_number_beside(const char *path)
{
	const char *name = basename(path), *extension = sw_profile_extension(path);
	const size_t stem = (size_t)(extension - name);
	char *parent = sw_asprintf("%.*s.", (int)(name - path), path), *rest;
	DIR *folder = opendir(parent);
	uint64_t last = 0, number;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		if (strncmp(entry->d_name, name, stem) != 0 || entry->d_name[stem] != '.' ||
		    !isdigit((unsigned char)entry->d_name[stem + 1]))
			continue;
		number = strtoull(entry->d_name + stem + 1, &rest, 10);
		if (!strcmp(rest, extension) && number > last && number < INT64_MAX)
			last = number;
	}
	if (folder)
		closedir(folder);
	free(parent);
	return last;
}

uint64_t sw_last_number_in_series(const struct sw_profile_outputs *outputs)
{
	uint64_t last = 0;

	for (size_t i = 0; i < outputs->paths.count; i++) {
		const uint64_t number = last_number_beside(outputs->paths.items[i]);

		last = number > last ? number : last;
	}
	return last;
}

void sw_print_hints(const struct sw_interner *hints)
{
	fflush(stdout);
	for (uint32_t i = 0; i < hints->count; i++)
		fprintf(stderr, "stapwind: %s\n", (const char *)sw_interned(hints, i));
}
