/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/path.h"

#include <fcntl.h>
#include <string.h>

static bool is_deleted(const char *path)
{
	static const char suffix[] = " (deleted)";
	const size_t size = strlen(path), tail = sizeof(suffix) - 1;

	return size > tail && !strcmp(path + size - tail, suffix);
}

/* Shared and huge anonymous memory look like deleted files, but a copy starts at their offset 0. */
static bool take_from_segment(const struct sw_image *image, const ElfW(Phdr) * segment,
			      struct sw_mapping *mapping, char *path, size_t size)
{
	const sw_addr address = image->bias + segment->p_vaddr;

	return segment->p_type == PT_LOAD && segment->p_filesz &&
	       sw_find_mapping(address, mapping, path, size) && *path == '/' &&
	       mapping->file_offset + (address - mapping->range.start) == segment->p_offset;
}

/* From the last segment, since data is moved less often than text. */
static bool take_from_maps(const struct sw_image *image, struct sw_mapping *mapping, char *path,
			   size_t size, bool may_be_deleted)
{
	for (unsigned i = image->header_count; i--;)
		if (take_from_segment(image, &image->headers[i], mapping, path, size) &&
		    (may_be_deleted || !is_deleted(path)))
			return true;
	return false;
}

/* The loader's strings are on the heap and the stack, which may be damaged. */
static void copy_text(char *to, size_t size, sw_addr from)
{
	size_t length = 0;

	while (length + 1 < size && sw_copy_safely(to + length, from + length, 1) && to[length])
		length++;
	to[length] = 0;
}

static void take_program_path(char *path, size_t size)
{
	long length = sw_syscall(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)path,
				 (long)size - 1);

	if (length > 0)
		path[length] = 0;
	else
		copy_text(path, size, sw_auxiliary_value(AT_EXECFN));
}

void sw_image_path(const struct sw_image *image, struct sw_mapping *scratch, char *path,
		   size_t size)
{
	uintptr_t name = 0;

	if (image->range.start == sw_auxiliary_value(AT_SYSINFO_EHDR)) {
		copy_text(path, size, sw_address("[vdso]"));
		return;
	}
	if (take_from_maps(image, scratch, path, size, false) ||
	    take_from_maps(image, scratch, path, size, true))
		return;
	if (sw_range_has(image->range, sw_auxiliary_value(AT_ENTRY), 1)) {
		take_program_path(path, size);
		return;
	}
	sw_copy_safely(&name, sw_address(image->link_map) + offsetof(struct link_map, l_name),
		       sizeof(name));
	copy_text(path, size, name);
}
