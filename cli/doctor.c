/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind doctor: what this machine lacks, and the command that mends it. */
#include "cli/command.h"
#include "cli/setup/conflicts.h"
#include "cli/setup/distribution.h"
#include "cli/setup/installation.h"
#include "cli/setup/kernel_support.h"
#include "objfile/locate.h"
#include "util/find_program.h"
#include "util/memory.h"

#include <errno.h>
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

/* Frees `fault`, which is null if all is well. */
static void report_fault(char *fault, enum weight weight, const char *subject)
{
	report(!fault, weight, subject, "%s", fault ? fault : "");
	free(fault);
}

static void check_packages(bool fine, const char *subject, const char *packages)
{
	report_fault(fine ? NULL : sw_install_advice(packages), NEEDED, subject);
}

/* A package is named only if it can exist, which it cannot for somebody else's kernel. */
static char *kernel_advice(const char *release, const char *tree, enum sw_kernel_part part)
{
	char *advice = sw_kernel_install_advice(release, part);

	if (advice)
		return advice;
	return sw_asprintf("no package is known for this kernel; put its %s %s",
			   part == SW_KERNEL_HEADERS ? "build tree at" : "vmlinux in", tree);
}

/* `kernel` is a release or a build tree, as after stap's -r. */
static void check_kernel(const char *kernel, bool has_tools)
{
	const char *release = *kernel == '/' ? "RELEASE" : kernel;
	char *tree = *kernel == '/' ? sw_asprintf("%s", kernel)
				    : sw_asprintf("/lib/modules/%s/build", kernel);
	char *vmlinux = sw_find_vmlinux(tree, release);
	bool has_headers = exists_in(tree, ".config", R_OK);

	report_fault(has_headers ? NULL : kernel_advice(release, tree, SW_KERNEL_HEADERS), NEEDED,
		     "the kernel's headers");
	if (has_headers && has_tools)
		report_fault(sw_ask_hook(tree), NEEDED, "a supported kernel and SystemTap");
	report_fault(vmlinux ? NULL : kernel_advice(release, tree, SW_KERNEL_DEBUG_INFO), USEFUL,
		     "the kernel's debug information, for -d kernel and function probes");
	free(vmlinux);
	free(tree);
}

/* False if the running kernel was built without modules, which no package or setting can mend. */
static bool check_module_support(void)
{
	static const char subject[] = "a kernel that loads modules";

	if (access(SW_MACHINE_ROOT "/proc/modules", F_OK) != 0)
		return report(
			false, NEEDED, subject,
			"there is no /proc/modules; boot a kernel that was built with CONFIG_MODULES");
	report(!sw_setting_contains(SW_MACHINE_ROOT "/proc/sys/kernel/modules_disabled", "1"),
	       NEEDED, subject, "reboot without kernel.modules_disabled=1");
	return true;
}

static void check_rights(void)
{
	report(!geteuid() || (sw_is_in_group("stapdev") && sw_is_in_group("stapusr")), NEEDED,
	       "the right to load a script's module",
	       "sudo usermod -aG stapdev,stapusr \"$USER\", and log in again; or use sudo");
	report(!sw_setting_contains("/proc/sys/kernel/kptr_restrict", "2"), NEEDED,
	       "kernel addresses that staprun can read", "sudo sysctl kernel.kptr_restrict=1");
}

static void check_rc_file(void)
{
	struct sw_rc_file rc;

	if (!sw_rc_file_init(&rc, NULL))
		report(false, NEEDED, "a readable rc file", "%s: %s", rc.path, strerror(errno));
	else if (rc.fault)
		report(false, NEEDED, "an rc file that stap can read", "%s", rc.fault);
	else if (rc.state == SW_RC_STALE)
		report(false, NEEDED, "an rc file that names this version of Stapwind",
		       "stapwind enable");
	else
		report(rc.state == SW_RC_ENABLED, USEFUL, "Stapwind enabled for plain stap",
		       "stapwind enable");
	report_fault(sw_sudo_conflict(&rc), USEFUL, "Stapwind enabled with and without sudo");
	report_fault(sw_makefiles_conflict(rc.words.items), NEEDED, "no other hook in the rc file");
	report_fault(sw_server_conflict(rc.words.items), NEEDED, "no need of a compile server");
	sw_rc_file_deinit(&rc);
}

static int run(int argc, char **argv)
{
	const char *fault = sw_installation_fault(), *temporary = getenv("TMPDIR");
	struct utsname host;
	bool has_tools, has_modules;

	if (argc != 1 && (argc != 3 || strcmp(argv[1], "-r") != 0))
		return sw_fail_usage("doctor", "unexpected argument '%s'", argv[argc - 1]);
	uname(&host);
	report(!fault, NEEDED, "Stapwind's runtime", "%s", fault ? fault : "");
	check_packages(sw_has_program("stap"), "SystemTap", "systemtap");
	check_packages(sw_has_program("gcc") && sw_has_program("make"), "gcc and make", "gcc make");
	report(!temporary || sw_is_plain_path(temporary), NEEDED,
	       "a temporary folder that kbuild can take",
	       "set TMPDIR to a path without spaces or punctuation");
	has_tools = !problems;
	has_modules = check_module_support();
	if (has_modules || argc == 3)
		check_kernel(argc == 3 ? argv[2] : host.release, has_tools);
	if (has_modules)
		check_rights();
	check_rc_file();
	/* With -r, some of the lines are about another kernel than this machine's. */
	if (argc == 1)
		puts(problems
			     ? "\nAs it is, this machine cannot run scripts with Stapwind.\n"
			       "The library, 'stapwind core', 'stack', 'catch', 'calls' and 'report' need none of the\n"
			       "above. Nor does 'profile', which then takes perf events instead of a module."
			     : "\nThis machine can run scripts with Stapwind.");
	return problems ? SW_EXIT_FAILURE : SW_EXIT_OK;
}

static const struct sw_command doctor_command = {
	.name = "doctor",
	.summary = "say what this machine lacks, and how to mend it",
	.usage =
		"[-r RELEASE | -r /BUILD/TREE]\n\n"
		"Checks the running kernel, or the one named. Exits 1 if something needed is missing.",
	.examples = "  sudo stapwind doctor",
	.run = run,
};
SW_REGISTER_COMMAND(doctor_command);
