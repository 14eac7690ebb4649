/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind enable and disable: whether plain `stap` uses Stapwind. */
#include "cli/command.h"
#include "cli/setup/conflicts.h"
#include "cli/setup/installation.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int set_state(const struct sw_rc_file *rc, enum sw_rc_state wanted)
{
	bool enabled = wanted == SW_RC_ENABLED;

	if (rc->state != wanted && !sw_rc_file_save(rc, enabled))
		return sw_fail("%s: %s", rc->path, strerror(errno));
	if (!enabled && sw_names_hook(rc->words.items))
		return sw_fail(
			"%s: an edited line still names Stapwind's hook; remove that by hand",
			rc->path);
	printf("Stapwind is %s%s in %s\n", rc->state == wanted ? "already " : "",
	       enabled ? "enabled" : "disabled", rc->path);
	return SW_EXIT_OK;
}

static int enable_unless_in_conflict(const struct sw_rc_file *rc, bool forced)
{
	char *conflict = sw_makefiles_conflict(rc->words.items), *advice = sw_sudo_conflict(rc);
	int status;

	if (!conflict)
		conflict = sw_server_conflict(rc->words.items);
	if (conflict && !forced)
		status = sw_fail("%s is left as it is, unless you give --force: %s", rc->path,
				 conflict);
	else
		status = set_state(rc, SW_RC_ENABLED);
	if (!status && conflict)
		sw_warn("%s", conflict);
	if (!status && rc->fault)
		sw_warn("%s", rc->fault);
	if (!status && advice)
		printf("Note: %s\n", advice);
	free(conflict);
	free(advice);
	return status;
}

static int run(int argc, char **argv)
{
	bool enable = !strcmp(argv[0], "enable");
	bool forced = enable && argc > 1 && !strcmp(argv[1], "--force");
	const char *fault = enable ? sw_installation_fault() : NULL;
	struct sw_rc_file rc;
	int status;

	if (argc > 1 + forced)
		return sw_fail_usage(argv[0], "unexpected argument '%s'", argv[1 + forced]);
	if (fault)
		return sw_fail("%s", fault);
	if (!sw_rc_file_init(&rc, NULL))
		status = sw_fail("%s: %s", rc.path, strerror(errno));
	else
		status = enable ? enable_unless_in_conflict(&rc, forced)
				: set_state(&rc, SW_RC_DISABLED);
	sw_rc_file_deinit(&rc);
	return status;
}

static const struct sw_command enable_command = {
	.name = "enable",
	.summary = "make plain stap use Stapwind",
	.usage =
		"[--force]\n\nAdds one line to ${SYSTEMTAP_DIR:-~/.systemtap}/rc, unless stap would pass it over or\n"
		"fail with it: under Secure Boot, with a compile server, or with another -B MAKEFILES.\n\n"
		"  --force  add it all the same",
	.examples = "  stapwind enable\n  sudo stapwind enable    # 'sudo stap' reads root's file",
	.run = run,
};
SW_REGISTER_COMMAND(enable_command);

static const struct sw_command disable_command = {
	.name = "disable",
	.summary = "give plain stap its own unwinder back",
	.usage = "\n\nRemoves the line that 'stapwind enable' added, and nothing else.",
	.examples = "  sudo stapwind disable",
	.run = run,
};
SW_REGISTER_COMMAND(disable_command);
