/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Finds the build-id of an untrusted ELF file, in a bounded number of small reads. The caller says
 * how to read, so this serves memory, an open file and the page cache, and is safe wherever that
 * read is.
 */
#ifndef SW_BUILD_ID_H
#define SW_BUILD_ID_H

#include <linux/elf.h>

#include "unwind/table/table.h"

/* Reads all of the bytes, or fails. */
typedef bool sw_read_file_fn(const void *source, u64 offset, void *bytes, size_t size);

struct sw_build_id {
	u8 size; /* 0 if there is none */
	u8 bytes[SW_MAX_ID_SIZE];
};

/* Searches one note segment. Leaves `id` alone if it has no build-id. */
static bool sw_search_notes(sw_read_file_fn *read, const void *source, const Elf64_Phdr *segment,
			    struct sw_build_id *id);
static void sw_read_build_id(sw_read_file_fn *read, const void *source, struct sw_build_id *id);

/* The source is a struct sw_range of kernel memory. */
static bool sw_read_memory(const void *source, u64 offset, void *bytes, size_t size);

/* The source is a struct file. May sleep. */
static bool sw_read_file(const void *file, u64 offset, void *bytes, size_t size);

/* For fput. Null unless it is a regular file. May sleep. */
static struct file *sw_open_path(const char *path);

#endif
