/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/distribution.h"

#include "util/memory.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum distribution { FEDORA, RHEL, DEBIAN, UBUNTU, UNKNOWN };

/* The first pattern that matches a kernel's release tells who built it. */
static const struct {
	const char *id, *release_pattern;
} distributions[UNKNOWN] = {
	[FEDORA] = { "fedora", "\\.fc[0-9]+\\." },
	[RHEL] = { "rhel", "\\.el[0-9_]+\\." },
	[DEBIAN] = { "debian", "-(amd64|arm64|armmp|686)(-[a-z0-9]+)?$" },
	[UBUNTU] = { "ubuntu", "^[0-9.]+-[0-9]+-[a-z]" },
};

/* The first that is named in a setting's value, which it cuts into words. */
static enum distribution first_named(char *value)
{
	for (const char *word; (word = strsep(&value, " \"'\n"));)
		for (enum distribution i = 0; i < UNKNOWN; i++)
			if (!strcmp(word, distributions[i].id))
				return i;
	return UNKNOWN;
}

static enum distribution this_distribution(void)
{
	FILE *file = fopen(SW_MACHINE_ROOT "/etc/os-release", "re");
	enum distribution itself = UNKNOWN, like = UNKNOWN;
	char *line = NULL;
	size_t capacity = 0;

	if (!file)
		return UNKNOWN;
	while (getline(&line, &capacity, file) > 0) {
		char *value = line;
		const char *name = strsep(&value, "=");

		if (!strcmp(name, "ID"))
			itself = first_named(value);
		else if (!strcmp(name, "ID_LIKE"))
			like = first_named(value);
	}
	free(line);
	fclose(file);
	return itself != UNKNOWN ? itself : like;
}

static enum distribution builder_of(const char *release)
{
	for (enum distribution i = 0; i < UNKNOWN; i++) {
		regex_t pattern;
		int differs;

		if (regcomp(&pattern, distributions[i].release_pattern, REG_EXTENDED | REG_NOSUB))
			continue;
		differs = regexec(&pattern, release, 0, NULL, 0);
		regfree(&pattern);
		if (!differs)
			return i;
	}
	return UNKNOWN;
}

char *sw_install_advice(const char *packages)
{
	enum distribution distribution = this_distribution();

	if (distribution == UNKNOWN)
		return sw_asprintf("install your distribution's packages for: %s", packages);
	return sw_asprintf("%s install %s",
			   distribution == FEDORA || distribution == RHEL ? "dnf" : "apt-get",
			   packages);
}

/* A release such as 5.14.0-503.el9.x86_64+rt comes from the package kernel-rt. */
static char *rpm_advice(const char *release, enum sw_kernel_part part)
{
	int length = (int)strcspn(release, "+");
	const char *dash = release[length] ? "-" : "", *flavour = release + length + strlen(dash);

	if (part == SW_KERNEL_HEADERS)
		return sw_asprintf("dnf install kernel%s%s-devel-%.*s", dash, flavour, length,
				   release);
	return sw_asprintf("dnf debuginfo-install kernel%s%s-%.*s", dash, flavour, length, release);
}

char *sw_kernel_install_advice(const char *release, enum sw_kernel_part part)
{
	enum distribution distribution = this_distribution();

	if (distribution == UNKNOWN || distribution != builder_of(release))
		return NULL;
	if (distribution == FEDORA || distribution == RHEL)
		return rpm_advice(release, part);
	if (part == SW_KERNEL_HEADERS)
		return sw_asprintf("apt-get install linux-headers-%s", release);
	return sw_asprintf("apt-get install linux-image-%s-%s", release,
			   distribution == UBUNTU ? "dbgsym, from Ubuntu's ddebs repository"
						  : "dbg");
}
