/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/module_support.h"

#include "cli/setup/conflicts.h"
#include "cli/setup/installation.h"
#include "util/find_program.h"
#include "util/memory.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool has_headers(void)
{
	struct utsname host;
	char *path =
		uname(&host) ? NULL : sw_asprintf("/lib/modules/%s/build/.config", host.release);
	const bool has = path && !access(path, R_OK);

	free(path);
	return has;
}

static bool wants_signatures(void)
{
	return sw_setting_contains("/sys/module/module/parameters/sig_enforce", "Y") ||
	       sw_setting_contains("/sys/kernel/security/lockdown", "[integrity]") ||
	       sw_setting_contains("/sys/kernel/security/lockdown", "[confidentiality]");
}

const char *sw_module_obstacle(void)
{
	/* The harness runs modules on another kernel than this one. */
	if (getenv("STAPWIND_KERNEL_TREE") && sw_has_program("stap"))
		return NULL;
	if (access("/proc/modules", F_OK) ||
	    sw_setting_contains("/proc/sys/kernel/modules_disabled", "1"))
		return "this kernel loads no modules";
	if (prctl(PR_CAPBSET_READ, CAP_SYS_MODULE) == 0 ||
	    (geteuid() && !(sw_is_in_group("stapdev") && sw_is_in_group("stapusr"))))
		return "you may not load modules";
	if (wants_signatures())
		return "this kernel loads only signed modules";
	if (!sw_has_program("stap") || sw_installation_fault())
		return "SystemTap or Stapwind's runtime is not installed";
	if (!has_headers() || !sw_has_program("gcc") || !sw_has_program("make"))
		return "the kernel's headers, gcc or make are not installed";
	return NULL;
}
