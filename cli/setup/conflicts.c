/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/conflicts.h"
#include "cli/setup/installation.h"
#include "translator/pass/stap_options.h"
#include "util/memory.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SERVER_REFUSES "a compile server, which refuses Stapwind's options"

bool sw_is_in_group(const char *name)
{
	const struct group *group = getgrnam(name);

	return group && group_member(group->gr_gid);
}

bool sw_setting_contains(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	char line[128];
	bool found = file && fgets(line, sizeof(line), file) && strstr(line, text);

	if (file)
		fclose(file);
	return found;
}

static const char *find_makefiles(char **words, bool ours)
{
	static const char name[] = "MAKEFILES=";
	const char *value;

	for (int i = 0; (value = sw_next_stap_value(words, &i, 'B')); i++)
		if (!strncmp(value, name, strlen(name)) &&
		    ours == !strcmp(value + strlen(name), SW_HOOK))
			return value;
	return NULL;
}

bool sw_names_hook(char **words)
{
	return find_makefiles(words, true);
}

char *sw_makefiles_conflict(char **words)
{
	const char *other = find_makefiles(words, false);

	if (!other || strstr(other, SW_HOOK))
		return NULL;
	return sw_asprintf("'-B %s' would replace Stapwind's hook; remove it, or add " SW_HOOK
			   " to its list",
			   other);
}

static bool has_option(char **words, const char *name)
{
	size_t length = strlen(name);

	for (; *words; words++)
		if (!strncmp(*words, name, length) &&
		    (!(*words)[length] || (*words)[length] == '='))
			return true;
	return false;
}

/* These are the settings from which stap concludes the same. */
static bool needs_signed_modules(void)
{
	static const char lockdown[] = "/sys/kernel/security/lockdown";

	if (getenv("SYSTEMTAP_SIGN") || getenv("SYSTEMTAP_NOSIGN"))
		return getenv("SYSTEMTAP_SIGN");
	return sw_setting_contains("/sys/module/module/parameters/sig_enforce", "Y") ||
	       sw_setting_contains("/sys/kernel/security/securelevel", "1") ||
	       sw_setting_contains(lockdown, "[integrity]") ||
	       sw_setting_contains(lockdown, "[confidentiality]");
}

char *sw_server_conflict(char **words)
{
	if (has_option(words, "--use-server"))
		return sw_asprintf("--use-server selects " SERVER_REFUSES "; remove that option");
	if (needs_signed_modules() && !has_option(words, "--sign-module"))
		return sw_asprintf(
			"this kernel takes only signed modules (Secure Boot), so stap turns to " SERVER_REFUSES
			"; add --sign-module to the rc file, and see SECUREBOOT in stap(1)");
	if (geteuid() && !sw_is_in_group("stapdev") &&
	    (sw_is_in_group("stapusr") || sw_is_in_group("stapsys")))
		return sw_asprintf(
			"for a user outside the group stapdev, stap turns to " SERVER_REFUSES
			"; join that group, or use sudo");
	return NULL;
}

char *sw_sudo_conflict(const struct sw_rc_file *rc)
{
	const char *caller = getenv("SUDO_USER");
	const struct passwd *user = !geteuid() && caller ? getpwnam(caller) : getpwuid(0);
	struct sw_rc_file other;
	char *advice = NULL;

	if (!user)
		return NULL;
	sw_rc_file_init(&other, user->pw_dir);
	if (other.state != SW_RC_ENABLED && strcmp(other.path, rc->path) != 0)
		advice =
			user->pw_uid
				? sw_asprintf(
					  "without sudo, stap reads %s; for that, run 'stapwind enable' as %s",
					  other.path, caller)
				: sw_asprintf(
					  "'sudo stap' reads %s; for that, run 'sudo stapwind enable'",
					  other.path);
	sw_rc_file_deinit(&other);
	return advice;
}
