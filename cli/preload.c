/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/preload.h"

#include "objfile/locate.h"
#include "util/find_program.h"
#include "util/memory.h"
#include "util/message.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *why_no_preload(Elf *elf, const struct stat *status)
{
	GElf_Phdr header;

	if (((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
	    ((status->st_mode & S_ISGID) && status->st_gid != getgid()))
		return "changes its user or group";
	if (elf_kind(elf) != ELF_K_ELF)
		return NULL;
	if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
		return sizeof(void *) == 8 ? "is a 32-bit program" : "is a 64-bit program";
	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_INTERP)
			return NULL;
	return "is statically linked";
}

static void warn_if_out_of_reach(const char *name, const char *outcome)
{
	char *path = sw_find_program(name);
	int fd = path ? sw_open_regular_file(path) : -1;
	const char *reason = NULL;
	struct stat status;
	Elf *elf;

	free(path);
	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!fstat(fd, &status))
		reason = why_no_preload(elf, &status);
	if (reason)
		sw_warn("%s %s, so %s", name, reason, outcome);
	elf_end(elf);
	close(fd);
}

/* A preload has this as its default too, but a program's own defaults would replace that. */
static void calm_address_sanitizer(void)
{
	const char *others = getenv("ASAN_OPTIONS");
	char *options = sw_asprintf("verify_asan_link_order=0%s%s", others ? ":" : "",
				    others ? others : "");

	setenv("ASAN_OPTIONS", options, 1);
	free(options);
}

void sw_prepare_for_preload(const char *program, const char *outcome)
{
	warn_if_out_of_reach(program, outcome);
	calm_address_sanitizer();
}
