/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/outputs.h"

#include "profile/writers/writers.h"
#include "util/message.h"
#include "util/output.h"

#include <errno.h>
#include <string.h>

bool sw_take_output_option(struct sw_profile_outputs *outputs, int option, const char *value)
{
	if (option == 'o')
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
		*SW_PUSH(outputs->paths) = value;
	outputs->view.by_thread |= option == 'T';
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
	if (!outputs->paths.count)
		return sw_fail_usage(command, "name the output with -o FILE%s",
				     strcmp(command, "profile") ? "" : ", before any command");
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

int sw_write_outputs(const struct sw_profile_outputs *outputs, const struct sw_recording *recording)
{
	int status = SW_EXIT_OK;

	for (size_t i = 0; i < outputs->paths.count; i++)
		status |= write_output(outputs->paths.items[i], &recording->profile);
	sw_print_account(&recording->account, recording->profile.count);
	return status;
}
