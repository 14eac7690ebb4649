/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An object is a program or library that the dumped process had mapped. A core usually holds only
 * its first page, with the headers and the build-id. This uses that page to find the right file on
 * disk, and then provides the file's code, unwind table and names.
 */
#ifndef SW_SNAPSHOT_OBJECT_H
#define SW_SNAPSHOT_OBJECT_H

#include "objfile/symbolizer.h"
#include "runtime/unwind/table/table.h"
#include "util/memory.h"

/* The start of a file as the core holds it; the size is 0 if it does not. */
struct sw_core_image {
	const char *path;
	const unsigned char *bytes;
	uint64_t size;
};

struct sw_core_object {
	struct sw_core_image image;
	char *path;			    /* without the kernel's " (deleted)" */
	char *build_id;			    /* or null */
	size_t header_size;		    /* of the ELF headers in `image`; 0 if it has none */
	SW_VECTOR(GElf_Phdr) code_segments; /* from `image`, or else from the file */

	char *found_path; /* null until a file is accepted */
	bool unverified;  /* the file is used, though nothing shows that it is the right one */
	Elf *elf;
	const char *file_bytes;
	size_t file_size;
	void *table_bytes; /* null without a table */
	struct sw_table table;
	struct sw_symbolizer *symbolizer;
};

/* Looks at the image only. */
struct sw_core_object *sw_core_object_create(struct sw_core_image image);
void sw_core_object_destroy(struct sw_core_object *object);

/*
 * These return null, or a problem to free. An offer that is accepted saves the search. `used_path`
 * is the path by which the process opened the file, or null.
 */
char *sw_core_object_offer(struct sw_core_object *object, const char *path);
char *sw_core_object_load(struct sw_core_object *object, const char *used_path, const char *sysroot,
			  const struct sw_cpu *cpu);

/* The address as linked of a byte of the file. False if that is not code. */
bool sw_core_object_address(const struct sw_core_object *object, uint64_t file_offset,
			    uint64_t *address);

#endif
