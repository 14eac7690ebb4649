/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind enable and disable: whether plain `stap` uses Stapwind. */
#include "cli/command.h"
#include "cli/installation.h"
#include "cli/rc_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static int set_state(int argc, char **argv, enum sw_rc_state wanted)
{
	bool enabled = wanted == SW_RC_ENABLED;
	const char *fault = enabled ? sw_installation_fault() : NULL;
	int status = SW_EXIT_OK;
	struct sw_rc_file rc;

	if (argc > 1)
		return sw_fail_usage(argv[0], "unexpected argument '%s'", argv[1]);
	if (fault)
		return sw_fail("%s", fault);
	if (!sw_rc_file_init(&rc) || (rc.state != wanted && !sw_rc_file_save(&rc, enabled)))
		status = sw_fail("%s: %s", rc.path, strerror(errno));
	else
		printf("Stapwind is %s%s in %s\n", rc.state == wanted ? "already " : "",
		       enabled ? "enabled" : "disabled", rc.path);
	sw_rc_file_deinit(&rc);
	return status;
}

static int enable(int argc, char **argv)
{
	return set_state(argc, argv, SW_RC_ENABLED);
}

static int disable(int argc, char **argv)
{
	return set_state(argc, argv, SW_RC_DISABLED);
}

static const struct sw_command enable_command = {
	.name = "enable",
	.summary = "make plain stap use Stapwind",
	.usage =
		"\n\nAdds one line to ${SYSTEMTAP_DIR:-~/.systemtap}/rc. Run it again after an upgrade.\n"
		"'sudo stap' reads root's file, so for that run 'sudo stapwind enable'.",
	.run = enable,
};
SW_REGISTER_COMMAND(enable_command);

static const struct sw_command disable_command = {
	.name = "disable",
	.summary = "give plain stap its own unwinder back",
	.usage = "\n\nRemoves the line that 'stapwind enable' added, and nothing else.",
	.run = disable,
};
SW_REGISTER_COMMAND(disable_command);
