/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The files that sampled processes have mapped as code. All processes share one entry for a file,
 * which is looked for, and translated, only when a stack first leads into it.
 */
#ifndef SW_SNAPSHOT_SAMPLE_FILES_H
#define SW_SNAPSHOT_SAMPLE_FILES_H

#include "objfile/go_closures.h"
#include "snapshot/code_file.h"
#include "util/intern.h"
#include "util/memory.h"

#include <sys/types.h>

/* What a record says of a mapped file. Beside the path, what is not known is null or 0. */
struct sw_file_claim {
	const char *path;
	const char *build_id;
	uint64_t device, inode, generation;
};

struct sw_sampled_file {
	struct sw_file_claim claim;
	uint32_t number;   /* dense from 0 */
	bool is_generated; /* it is no ELF file, but memory for a JIT compiler */
	bool was_sought;
	int fd;		  /* or -1. It stays open, as the file may soon be deleted. */
	char *found_path; /* or null */
	struct sw_code_file code;
	Elf *elf; /* null until `go` has been sought */
	struct sw_go_table go;
	struct sw_go_closure_calls closure_calls;
};

/* Start from all zeroes, and set the first two. */
struct sw_sampled_files {
	bool are_live; /* the processes run now, on this machine */
	const char *sysroot;
	struct sw_interner problems; /* lines that say what is missing */
	struct sw_interner texts, keys;
	SW_VECTOR(struct sw_sampled_file *) all;
};

void sw_sampled_files_deinit(struct sw_sampled_files *files);

struct sw_sampled_file *sw_sampled_file(struct sw_sampled_files *files,
					const struct sw_file_claim *claim);

/* Finds and translates it, once. That thread has it mapped at that address. */
void sw_seek_sampled_file(struct sw_sampled_files *files, struct sw_sampled_file *file, pid_t tid,
			  struct sw_range mapped);

/* It has no functions unless the file is Go's. */
const struct sw_go_table *sw_sampled_go_table(struct sw_sampled_file *file);

/* A path that leads to a file that was found, to free: its own if that still does. */
char *sw_sampled_file_path(const struct sw_sampled_file *file);

#endif
