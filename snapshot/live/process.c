/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/process.h"

#include "objfile/locate.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int sw_open_in_proc(pid_t id, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/%s", id, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

long sw_process_status(pid_t id, const char *field)
{
	FILE *status = fdopen(sw_open_in_proc(id, "status"), "r");
	const size_t length = strlen(field);
	char *line = NULL;
	size_t size = 0;
	long number = 0;

	if (!status)
		return 0;
	while (getline(&line, &size, status) > 0)
		if (!strncmp(line, field, length) && line[length] == ':' && strchr(line, '\t'))
			number = strtol(strrchr(line, '\t'), NULL, 10);
	free(line);
	fclose(status);
	return number;
}

Elf32_Ehdr sw_program_header(pid_t id)
{
	const int fd = sw_open_in_proc(id, "exe");
	Elf32_Ehdr header = { 0 };

	if (fd < 0)
		return header;
	if (read(fd, &header, sizeof(header)) != sizeof(header))
		header = (Elf32_Ehdr){ 0 };
	close(fd);
	return header;
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH" */
static void add_mapping(struct sw_live_process *process, char *line)
{
	struct sw_live_mapping mapping = { 0 };
	char rights[sizeof("rwxp")];
	int path = 0;

	line[strcspn(line, "\n")] = 0;
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping.start, &mapping.end, rights, &mapping.file_offset, &mapping.inode,
		   &path) != 5)
		return;
	mapping.flags = (strchr(rights, 'r') ? (unsigned)PF_R : 0U) |
			(strchr(rights, 'w') ? (unsigned)PF_W : 0U) |
			(strchr(rights, 'x') ? (unsigned)PF_X : 0U);
	mapping.path = sw_asprintf("%s", line + path);
	*SW_PUSH(process->mappings) = mapping;
}

static char *other_root(pid_t id)
{
	char *root = sw_asprintf("/proc/%d/root", id);
	char *mounts = sw_asprintf("/proc/%d/ns/mnt", id);
	const char *const pairs[][2] = { { root, "/" }, { mounts, "/proc/self/ns/mnt" } };
	bool differs = false;

	for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++) {
		struct stat its, ours;

		differs |= !stat(pairs[i][0], &its) && !stat(pairs[i][1], &ours) &&
			   (its.st_dev != ours.st_dev || its.st_ino != ours.st_ino);
	}
	free(mounts);
	if (differs)
		return root;
	free(root);
	return NULL;
}

void sw_live_process_init(struct sw_live_process *process, pid_t id)
{
	FILE *maps = fdopen(sw_open_in_proc(id, "maps"), "r");
	char *line = NULL;
	size_t size = 0;

	*process = (struct sw_live_process){ .id = id,
					     .memory = sw_open_in_proc(id, "mem"),
					     .root = other_root(id) };
	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0)
		add_mapping(process, line);
	free(line);
	fclose(maps);
}

void sw_live_process_deinit(struct sw_live_process *process)
{
	for (size_t i = 0; i < process->mappings.count; i++)
		free(process->mappings.items[i].path);
	free(process->mappings.items);
	free(process->root);
	if (process->memory >= 0)
		close(process->memory);
}

size_t sw_live_read(const struct sw_live_process *process, uint64_t address, void *bytes,
		    size_t size)
{
	ssize_t count = pread64(process->memory, bytes, size, (off64_t)address);

	return count > 0 ? (size_t)count : 0;
}

const struct sw_live_mapping *sw_live_mapping_at(const struct sw_live_process *process,
						 uint64_t address)
{
	for (size_t i = 0; i < process->mappings.count; i++)
		if (address >= process->mappings.items[i].start &&
		    address < process->mappings.items[i].end)
			return &process->mappings.items[i];
	return NULL;
}

static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;

	return !stat(path, &status) && status.st_ino == inode;
}

static bool is_link_to(const char *link, const char *path)
{
	char target[PATH_MAX] = "";

	return readlink(link, target, sizeof(target) - 1) > 0 && !strcmp(target, path);
}

char *sw_live_file(const struct sw_live_process *process, const struct sw_live_mapping *mapping,
		   const char *build_id)
{
	const char *path = mapping->path;
	char *program = sw_asprintf("/proc/%d/exe", process->id), *found = NULL;

	if (build_id || !process->root || has_inode(path, mapping->inode))
		found = sw_if_right_file(sw_asprintf("%s", path), build_id);
	if (!found && (build_id || is_link_to(program, path)))
		found = sw_if_right_file(sw_asprintf("%s", program), build_id);
	/* Only the privileged may follow these links. */
	if (!found)
		found = sw_if_right_file(sw_asprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
						     process->id, mapping->start, mapping->end),
					 build_id);
	if (!found && process->root)
		found = sw_if_right_file(sw_asprintf("%s%s", process->root, path), build_id);
	free(program);
	return found;
}

void sw_read_live_perf_map(struct sw_jit_names *jit, const struct sw_live_process *process,
			   long own_id)
{
	sw_jit_names_deinit(jit);
	sw_jit_names_init(jit, process->root, (uint64_t)(own_id > 0 ? own_id : process->id));
	/*
	 * The map may date from before it changed its root folder. But for a process in a
	 * container, the one in our /tmp is one that another has left behind.
	 */
	if (jit->index.count || !process->root || (own_id > 0 && own_id != process->id))
		return;
	sw_jit_names_deinit(jit);
	sw_jit_names_init(jit, NULL, (uint64_t)process->id);
}

void sw_read_live_jitdumps(struct sw_jit_names *jit, const struct sw_live_process *process)
{
	for (size_t i = 0; i < process->mappings.count; i++)
		if (sw_is_jitdump_path(process->mappings.items[i].path))
			sw_read_jitdump(jit, process->root, process->mappings.items[i].path);
}
