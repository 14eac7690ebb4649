/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/live/image.h"

#include "objfile/decompress.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_SEGMENTS 64
#define MAX_IMAGE_SIZE (1U << 30)

struct image {
	uint64_t start, bias;
	ElfW(Ehdr) header;
	ElfW(Phdr) segments[MAX_SEGMENTS];
};

/* False too for an object of another word size than ours. */
static bool read_headers(const struct sw_live_process *process, uint64_t start, struct image *image)
{
	const ElfW(Ehdr) *header = &image->header;
	size_t size;

	if (sw_live_read(process, start, &image->header, sizeof(*header)) != sizeof(*header) ||
	    memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
	    header->e_phentsize != sizeof(*image->segments) || header->e_phnum > MAX_SEGMENTS)
		return false;
	size = header->e_phnum * sizeof(*image->segments);
	if (sw_live_read(process, start + header->e_phoff, image->segments, size) != size)
		return false;
	image->start = image->bias = start;
	for (unsigned i = 0; i < header->e_phnum; i++)
		if (image->segments[i].p_type == PT_LOAD && !image->segments[i].p_offset)
			image->bias = start - image->segments[i].p_vaddr;
	return true;
}

/* glibc's loader adds the bias to some of the addresses in the dynamic section. */
static void undo_relocation(char *bytes, size_t size, uint64_t bias, uint64_t image_start)
{
	for (ElfW(Dyn) entry; size >= sizeof(entry);
	     bytes += sizeof(entry), size -= sizeof(entry)) {
		memcpy(&entry, bytes, sizeof(entry));
		if ((entry.d_tag == DT_SYMTAB || entry.d_tag == DT_STRTAB ||
		     entry.d_tag == DT_HASH || entry.d_tag == DT_GNU_HASH) &&
		    entry.d_un.d_ptr >= image_start)
			entry.d_un.d_ptr -= (ElfW(Addr))bias;
		memcpy(bytes, &entry, sizeof(entry));
	}
}

static int copy_image(const struct sw_live_process *process, const struct image *image)
{
	ElfW(Ehdr) header = image->header;
	const ElfW(Phdr) *const segments = image->segments, *const end = segments + header.e_phnum;
	uint64_t size = sizeof(header);
	char *bytes;
	int fd;

	for (const ElfW(Phdr) *segment = segments; segment < end; segment++) {
		if (segment->p_offset > MAX_IMAGE_SIZE || segment->p_filesz > MAX_IMAGE_SIZE)
			return -1;
		if (size < segment->p_offset + segment->p_filesz)
			size = segment->p_offset + segment->p_filesz;
	}
	bytes = sw_calloc((size_t)size, 1);
	for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
		if (segment->p_type == PT_LOAD)
			sw_live_read(process, image->bias + segment->p_vaddr,
				     bytes + segment->p_offset, segment->p_filesz);
	for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
		if (segment->p_type == PT_DYNAMIC)
			undo_relocation(bytes + segment->p_offset, segment->p_filesz, image->bias,
					image->start);
	/* The section headers are not loaded. */
	header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
	memcpy(bytes, &header, sizeof(header));
	fd = sw_memory_file(bytes, (size_t)size);
	free(bytes);
	return fd;
}

int sw_live_image(const struct sw_live_process *process, const struct sw_live_mapping *mapping)
{
	struct image image;

	for (size_t i = process->mappings.count; i--;) {
		const struct sw_live_mapping *first = &process->mappings.items[i];

		if (first->start <= mapping->start && !first->file_offset &&
		    first->inode == mapping->inode && !strcmp(first->path, mapping->path))
			return read_headers(process, first->start, &image)
				       ? copy_image(process, &image)
				       : -1;
	}
	return -1;
}

/* The file is that of the last segment, since data is moved less often than text. */
static void reclaim(const struct sw_live_process *process, const struct image *image,
		    struct sw_live_mapping *copy)
{
	const struct sw_live_mapping *data = NULL;
	const ElfW(Phdr) *text = NULL;

	for (unsigned i = 0; i < image->header.e_phnum; i++) {
		const ElfW(Phdr) *segment = &image->segments[i];
		const uint64_t start = image->bias + segment->p_vaddr;

		if (segment->p_type != PT_LOAD || !segment->p_filesz)
			continue;
		if ((segment->p_flags & PF_X) && copy->start < start + segment->p_filesz &&
		    copy->end > start)
			text = segment;
		data = sw_live_mapping_at(process, start);
	}
	if (!text || !data || !data->inode || !strcmp(data->path, copy->path))
		return;
	free(copy->path);
	copy->path = sw_asprintf("%s", data->path);
	copy->inode = data->inode;
	copy->file_offset = text->p_offset + copy->start - (image->bias + text->p_vaddr);
}

void sw_reclaim_moved_text(struct sw_live_process *process)
{
	struct sw_live_mapping *const mappings = process->mappings.items;
	const struct sw_live_mapping *first = NULL; /* of the last file so far */
	struct image image;

	for (size_t i = 0; i < process->mappings.count; i++) {
		struct sw_live_mapping *mapping = &mappings[i];

		/* The copy may include the headers. */
		if ((mapping->flags & PF_X) && access(mapping->path, F_OK) &&
		    (read_headers(process, mapping->start, &image) ||
		     (first && read_headers(process, first->start, &image))))
			reclaim(process, &image, mapping);
		if (mapping->inode && !mapping->file_offset)
			first = mapping;
	}
}
