/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/jit_names.h"

#include "util/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_line(struct sw_jit_names *jit, char *line)
{
	char *size_text, *name;
	uint64_t start = strtoull(line, &size_text, 16), size = strtoull(size_text, &name, 16);

	if (size_text == line || name == size_text || *name != ' ')
		return;
	name += strspn(name, " ");
	name[strcspn(name, "\r\n")] = 0;
	if (*name)
		sw_range_index_add(&jit->index, start, start + size, (uint32_t)jit->index.count,
				   sw_intern_text(&jit->names, name));
}

/* Anyone can put anything in /tmp, and a profiler runs as root: no links, no pipes. */
static FILE *open_map(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	struct stat status;
	FILE *map = NULL;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		map = fdopen(fd, "r");
	if (!map)
		close(fd);
	return map;
}

void sw_jit_names_init(struct sw_jit_names *jit, const char *sysroot, uint64_t pid)
{
	char *path = sw_asprintf("%s/tmp/perf-%" PRIu64 ".map", sysroot ? sysroot : "", pid);
	FILE *map = open_map(path);
	char *line = NULL;
	size_t capacity = 0;

	free(path);
	*jit = (struct sw_jit_names){ 0 };
	if (!map)
		return;
	while (getline(&line, &capacity, map) > 0)
		add_line(jit, line);
	free(line);
	fclose(map);
	sw_range_index_sort(&jit->index);
}

void sw_jit_names_deinit(struct sw_jit_names *jit)
{
	free(jit->index.items);
	sw_interner_deinit(&jit->names);
}

const char *sw_jit_name(const struct sw_jit_names *jit, uint64_t address)
{
	const struct sw_indexed_range *range = sw_range_index_find(&jit->index, address);

	return range ? sw_interned(&jit->names, range->value) : NULL;
}

bool sw_jit_names_within(const struct sw_jit_names *jit, uint64_t start, uint64_t size)
{
	for (size_t i = 0; i < jit->index.count; i++)
		if (jit->index.items[i].start - start < size)
			return true;
	return false;
}

bool sw_is_anonymous_path(const char *path)
{
	static const char *const prefixes[] = { "/dev/zero", "/memfd:", "/SYSV", "/anon_hugepage" };

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}
