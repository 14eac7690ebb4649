/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An object is a program or library that the dumped process had mapped. A core usually holds only
 * its first page, with the headers and the build-id. This uses that page to find the right file on
 * disk, and then provides the file's code, unwind table and names.
 */
#ifndef SW_SNAPSHOT_OBJECT_H
#define SW_SNAPSHOT_OBJECT_H

#include "objfile/symbolizer.h"
#include "snapshot/code_file.h"
#include "snapshot/core/file.h"
#include "util/memory.h"

struct sw_core_object {
	const struct sw_core_file *core;
	sw_addr start; /* of the file's first page in memory, or 0 if that is unknown */
	char *image;   /* what the core has from there on */
	size_t image_size;
	char *path;			    /* without the kernel's " (deleted)" */
	char *build_id;			    /* or null */
	size_t header_size;		    /* of the ELF headers in `image`; 0 if it has none */
	SW_VECTOR(GElf_Phdr) code_segments; /* from `image`, or else from the file */

	bool is_generated; /* it is no ELF file, but memory that a JIT compiler maps by a name */
	bool path_is_ours; /* the user gave it, so it is not below the sysroot */
	char *found_path;  /* null until a file is accepted */
	bool unverified;   /* the file is used, though nothing shows that it is the right one */
	Elf *elf;
	struct sw_code_file file;
	struct sw_symbolizer *symbolizer;
};

/* Looks at the core only. */
struct sw_core_object *sw_core_object_create(const struct sw_core_file *core, const char *path,
					     sw_addr start);
void sw_core_object_destroy(struct sw_core_object *object);

/*
 * These return null, or a problem to free. An offer that is accepted saves the search. `used_path`
 * is the path by which the process opened the file, or null.
 */
char *sw_core_object_offer(struct sw_core_object *object, const char *path);
char *sw_core_object_load(struct sw_core_object *object, const char *used_path,
			  const char *sysroot);

/* The address as linked of a byte of the file. False if that is not code. */
bool sw_core_object_address(const struct sw_core_object *object, uint64_t file_offset,
			    uint64_t *address);

#endif
