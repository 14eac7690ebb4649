/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind doctor: what this machine lacks, and the command that mends it. */
#include "cli/command.h"
#include "cli/installation.h"
#include "cli/rc_file.h"
#include "translator/memory.h"

#include <grp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

enum weight { NEEDED, USEFUL };

static int problems;

__attribute__((format(printf, 4, 5))) static bool
report(bool fine, enum weight weight, const char *subject, const char *remedy, ...)
{
	va_list arguments;

	printf("%-8s %s\n", fine ? "ok" : weight == NEEDED ? "MISSING" : "note", subject);
	if (fine)
		return true;
	problems += weight == NEEDED;
	printf("%-8s ", "");
	va_start(arguments, remedy);
	vprintf(remedy, arguments);
	va_end(arguments);
	putchar('\n');
	return false;
}

static bool exists_in(const char *folder, const char *name, int mode)
{
	char *path = sw_asprintf("%s/%s", folder, name);
	bool exists = !access(path, mode);

	free(path);
	return exists;
}

static bool is_on_path(const char *program)
{
	char *folders = sw_asprintf("%s", getenv("PATH") ? getenv("PATH") : ""), *rest = folders;
	bool found = false;

	for (const char *folder; !found && (folder = strsep(&rest, ":"));)
		found = exists_in(folder, program, X_OK);
	free(folders);
	return found;
}

static bool has_line(const char *folder, const char *name, const char *start)
{
	char *path = sw_asprintf("%s/%s", folder, name), *line = NULL;
	FILE *file = fopen(path, "re");
	size_t capacity = 0;
	bool found = false;

	while (file && !found && getline(&line, &capacity, file) > 0)
		found = !strncmp(line, start, strlen(start));
	if (file)
		fclose(file);
	free(line);
	free(path);
	return found;
}

static bool is_in_group(const char *name)
{
	const struct group *group = getgrnam(name);

	return group && group_member(group->gr_gid);
}

static void check_kernel(const char *tree, const char *release)
{
	char *vmlinux = sw_find_vmlinux(tree, release);

	if (report(exists_in(tree, ".config", R_OK), NEEDED, "the kernel's headers",
		   "apt-get install linux-headers-%s", release))
		report(has_line(tree, ".config", "CONFIG_X86_64=y") &&
			       has_line(tree, ".config", "CONFIG_UNWINDER_ORC=y") &&
			       has_line(tree, ".config", "CONFIG_KALLSYMS_ALL=y") &&
			       !strncmp(release, "6.1.", strlen("6.1.")),
		       NEEDED, "a supported kernel",
		       "boot Linux 6.1 for x86_64 with ORC and KALLSYMS_ALL: apt-get install linux-image-amd64");
	report(vmlinux, USEFUL, "the kernel's debug information, for -d kernel and function probes",
	       "apt-get install linux-image-%s-dbg", release);
	free(vmlinux);
}

static void check_rights(void)
{
	report(!geteuid() || (is_in_group("stapdev") && is_in_group("stapusr")), NEEDED,
	       "the right to load a script's module",
	       "sudo usermod -aG stapdev,stapusr \"$USER\", and log in again; or use sudo");
	report(!has_line("/proc/sys/kernel", "modules_disabled", "1"), NEEDED,
	       "a kernel that loads modules", "reboot without kernel.modules_disabled=1");
	report(!has_line("/proc/sys/kernel", "kptr_restrict", "2"), NEEDED,
	       "kernel addresses that staprun can read", "sudo sysctl kernel.kptr_restrict=1");
}

static void check_enabled(void)
{
	struct sw_rc_file rc;

	if (!sw_rc_file_init(&rc))
		report(false, NEEDED, "a readable rc file", "chmod u+r %s", rc.path);
	else if (rc.state == SW_RC_STALE)
		report(false, NEEDED, "an rc file that names this version of Stapwind",
		       "stapwind enable");
	else
		report(rc.state == SW_RC_ENABLED, USEFUL, "Stapwind enabled for plain stap",
		       "stapwind enable (for 'sudo stap': sudo stapwind enable)");
	sw_rc_file_deinit(&rc);
}

static int run(int argc, char **argv)
{
	const char *fault = sw_installation_fault(), *release;
	struct utsname host;
	char *tree;

	if (argc != 1 && (argc != 3 || strcmp(argv[1], "-r") != 0 || *argv[2] == '/'))
		return sw_fail_usage("doctor", "unexpected argument '%s'", argv[argc - 1]);
	uname(&host);
	release = argc == 3 ? argv[2] : host.release;
	tree = sw_asprintf("/lib/modules/%s/build", release);
	report(!fault, NEEDED, "Stapwind's runtime", "%s", fault ? fault : "");
	report(is_on_path("stap"), NEEDED, "SystemTap", "apt-get install systemtap");
	report(is_on_path("gcc") && is_on_path("make"), NEEDED, "gcc and make",
	       "apt-get install gcc make");
	check_kernel(tree, release);
	check_rights();
	check_enabled();
	free(tree);
	return problems ? SW_EXIT_FAILURE : SW_EXIT_OK;
}

static const struct sw_command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine lacks, and how to mend it",
	.usage =
		"[-r RELEASE]\n\nChecks the running kernel, or RELEASE. Exits 1 if something needed is missing.",
	.run = run,
};
SW_REGISTER_COMMAND(doctor_command);
