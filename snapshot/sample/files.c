/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/sample/files.h"

#include "objfile/decompress.h"
#include "objfile/jit_names.h"
#include "objfile/locate.h"
#include "snapshot/live/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define VDSO_NAME "[vdso]"
#define MAX_VDSO_SIZE 65536

void sw_sampled_files_deinit(struct sw_sampled_files *files)
{
	for (size_t i = 0; i < files->all.count; i++) {
		struct sw_sampled_file *file = files->all.items[i];

		elf_end(file->elf);
		free(file->closure_calls.all.items);
		if (file->code.bytes)
			munmap((void *)(uintptr_t)file->code.bytes, file->code.size);
		if (file->fd >= 0)
			close(file->fd);
		free(file->code.table_bytes);
		free(file->found_path);
		free(file);
	}
	free(files->all.items);
	sw_interner_deinit(&files->problems);
	sw_interner_deinit(&files->texts);
	sw_interner_deinit(&files->keys);
}

struct sw_sampled_file *sw_sampled_file(struct sw_sampled_files *files,
					const struct sw_file_claim *claim)
{
	const char *path = sw_keep_text(&files->texts, claim->path);
	const char *build_id =
		claim->build_id ? sw_keep_text(&files->texts, claim->build_id) : NULL;
	const uint64_t key[] = { (uintptr_t)path, (uintptr_t)build_id, claim->device, claim->inode,
				 claim->generation };
	const uint32_t number = sw_intern(&files->keys, key, sizeof(key));
	struct sw_sampled_file *file;

	if (number < files->all.count)
		return files->all.items[number];
	file = sw_calloc(1, sizeof(*file));
	*file = (struct sw_sampled_file){ .claim = *claim, .number = number, .fd = -1 };
	file->claim.path = path;
	file->claim.build_id = build_id;
	file->is_generated = file->was_sought =
		(*path != '/' && strcmp(path, VDSO_NAME) != 0) || !strcmp(path, "//anon");
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
	return *SW_PUSH(files->all) = file;
}

/* An overlay may put a number of its own in the upper half. */
static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;

	return !stat(path, &status) && (uint32_t)status.st_ino == (uint32_t)inode;
}

/* Without a build-id, only the inode tells that the path has not got another file since. */
static bool is_replaced(const struct sw_file_claim *claim, const char *path)
{
	return !claim->build_id && claim->inode && !strcmp(path, claim->path) &&
	       !has_inode(path, claim->inode);
}

static int open_own_vdso(const char *build_id)
{
	size_t size;
	const void *image = sw_own_vdso(&size);

	return image ? sw_if_right_descriptor(sw_memory_file(image, size), build_id) : -1;
}

static int copy_vdso(const struct sw_live_process *process, struct sw_range mapped)
{
	char *image = sw_calloc(MAX_VDSO_SIZE, 1);
	const size_t size =
		sw_live_read(process, mapped.start, image,
			     mapped.size < MAX_VDSO_SIZE ? (size_t)mapped.size : MAX_VDSO_SIZE);
	const int fd = size ? sw_memory_file(image, size) : open_own_vdso(NULL);

	free(image);
	return fd;
}

/* A deleted file that we may not reach is rebuilt from what is loaded of it. */
static int rebuild(const struct sw_live_process *process, const struct sw_file_claim *claim,
		   struct sw_range mapped)
{
	const struct sw_live_mapping *first = sw_live_mapping_at(process, mapped.start);

	if (!first || !first->inode || (claim->inode && claim->inode != first->inode))
		return -1;
	while (first > process->mappings.items && first->file_offset &&
	       first[-1].inode == first->inode)
		first--;
	return first->file_offset
		       ? -1
		       : sw_if_right_descriptor(sw_live_image(process, first), claim->build_id);
}

static char *seek_in_process(struct sw_sampled_file *file, pid_t tid, struct sw_range mapped)
{
	const struct sw_file_claim *claim = &file->claim;
	const struct sw_live_mapping mapping = { .start = mapped.start,
						 .end = mapped.start + mapped.size,
						 .inode = claim->inode,
						 .path = (char *)(uintptr_t)claim->path };
	struct sw_live_process process;
	char *path = NULL;

	sw_live_process_init(&process, tid);
	if (!strcmp(claim->path, VDSO_NAME))
		file->fd = copy_vdso(&process, mapped);
	else if ((path = sw_live_file(&process, &mapping, claim->build_id)) &&
		 !is_replaced(claim, path))
		file->fd = sw_open_regular_file(file->found_path = sw_asprintf("%s", path));
	else if (!sw_is_anonymous_path(claim->path))
		file->fd = rebuild(&process, claim, mapped);
	free(path);
	sw_live_process_deinit(&process);
	return file->fd < 0 ? sw_asprintf("%s: it has been deleted or replaced", claim->path)
			    : NULL;
}

/* perf keeps a copy of each file that its samples have hit. */
static char *find_perfs_copy(const struct sw_file_claim *claim)
{
	const char *folder = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");

	if (!claim->build_id || strlen(claim->build_id) < 2 || (!folder && !home))
		return NULL;
	return sw_if_right_file(sw_asprintf("%s%s/.build-id/%.2s/%s/%s", folder ? folder : home,
					    folder ? "" : "/.debug", claim->build_id,
					    claim->build_id + 2,
					    strcmp(claim->path, VDSO_NAME) ? "elf" : "vdso"),
				claim->build_id);
}

static char *seek_on_disk(struct sw_sampled_file *file, const char *sysroot)
{
	const struct sw_file_claim *claim = &file->claim;
	char *path = sw_path_without_deleted(claim->path), *problem = NULL;
	const struct sw_wanted_object wanted = { path, claim->build_id, sysroot };

	if (strcmp(path, VDSO_NAME) != 0)
		file->found_path = sw_locate_object(&wanted, &problem);
	else if (claim->build_id || !sysroot)
		file->fd = open_own_vdso(claim->build_id);
	if (!file->found_path && file->fd < 0)
		file->found_path = find_perfs_copy(claim);
	if (file->found_path && (is_replaced(claim, file->found_path) ||
				 (!claim->build_id && sw_is_deleted_path(claim->path))))
		problem = sw_asprintf("%s: it is another file now, and no build-id was recorded",
				      path);
	else if (file->found_path)
		file->fd = sw_open_regular_file(file->found_path);
	if (file->fd >= 0) {
		free(problem);
		problem = NULL;
	} else if (!problem) {
		problem = sw_asprintf("%s: no copy of it was found", path);
	}
	free(path);
	return problem;
}

static char *load(struct sw_sampled_files *files, struct sw_sampled_file *file)
{
	Elf *elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
	char *build_id = elf ? sw_build_id_of(elf) : NULL;
	struct stat status;
	void *bytes = fstat(file->fd, &status) ? MAP_FAILED
					       : mmap(NULL, (size_t)status.st_size, PROT_READ,
						      MAP_PRIVATE, file->fd, 0);

	if (build_id)
		file->claim.build_id = sw_keep_text(&files->texts, build_id);
	free(build_id);
	elf_end(elf);
	if (bytes != MAP_FAILED) {
		file->code.bytes = bytes;
		file->code.size = (size_t)status.st_size;
	}
	return sw_code_file_translate(&file->code,
				      file->found_path ? file->found_path : file->claim.path,
				      file->fd, files->sysroot);
}

void sw_seek_sampled_file(struct sw_sampled_files *files, struct sw_sampled_file *file, pid_t tid,
			  struct sw_range mapped)
{
	char *problem;

	if (file->was_sought)
		return;
	file->was_sought = true;
	elf_version(EV_CURRENT);
	problem = files->are_live ? seek_in_process(file, tid, mapped)
				  : seek_on_disk(file, files->sysroot);
	file->is_generated = problem && sw_is_anonymous_path(file->claim.path);
	if (!problem)
		problem = load(files, file);
	if (problem && !file->is_generated)
		sw_intern_text(&files->problems, problem);
	free(problem);
}

char *sw_sampled_file_path(const struct sw_sampled_file *file)
{
	struct stat opened, named;

	if (file->found_path && !fstat(file->fd, &opened) && !stat(file->found_path, &named) &&
	    opened.st_dev == named.st_dev && opened.st_ino == named.st_ino)
		return sw_asprintf("%s", file->found_path);
	return sw_path_of_descriptor(file->fd);
}

const struct sw_go_table *sw_sampled_go_table(struct sw_sampled_file *file)
{
	if (!file->elf && file->code.bytes) {
		file->elf = elf_memory((char *)(uintptr_t)file->code.bytes, file->code.size);
		sw_find_go_table(file->elf, &file->go);
	}
	return &file->go;
}
