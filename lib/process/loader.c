/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Finds the loaded object at an address. */
#include "lib/process/image.h"
#include "lib/process/memory.h"

#include <dlfcn.h>
#include <string.h>

static void measure(struct sw_image *image)
{
	sw_addr start = ~0ULL, end = 0;

	for (const ElfW(Phdr) *header = image->headers;
	     header < image->headers + image->header_count; header++) {
		if (header->p_type != PT_LOAD)
			continue;
		if (header->p_vaddr < start)
			start = header->p_vaddr & -SW_PAGE_SIZE;
		if (header->p_vaddr + header->p_memsz > end)
			end = header->p_vaddr + header->p_memsz;
	}
	image->range = (struct sw_range){ image->bias + start, end > start ? end - start : 0 };
}

bool sw_image_read_headers(struct sw_image *image)
{
	const ElfW(Ehdr) *file = sw_pointer(image->range.start);
	const struct sw_range first_page = { 0, SW_PAGE_SIZE };
	sw_addr start = image->range.start;

	if (image->headers)
		return true;
	if (memcmp(file->e_ident, ELFMAG, SELFMAG) != 0 || file->e_phoff % _Alignof(ElfW(Phdr)) ||
	    !sw_range_has(first_page, file->e_phoff, file->e_phnum * sizeof(ElfW(Phdr))))
		return false;
	image->headers = sw_pointer(start + file->e_phoff);
	image->header_count = file->e_phnum;
	image->bias = 0;
	measure(image);
	image->bias = start - image->range.start;
	image->range.start = start;
	return true;
}

/* The loader may know the program only in pieces, so go by what the kernel said. */
static bool find_program(struct sw_image *image)
{
	sw_addr headers = sw_auxiliary_value(AT_PHDR);

	*image = (struct sw_image){ .headers = sw_pointer(headers),
				    .header_count = (unsigned)sw_auxiliary_value(AT_PHNUM) };
	for (unsigned i = 0; i < image->header_count; i++)
		if (image->headers[i].p_type == PT_PHDR) {
			image->bias = headers - image->headers[i].p_vaddr;
			measure(image);
			return true;
		}
	/* A static program has no PT_PHDR. */
	*image = (struct sw_image){ .range.start = headers & -SW_PAGE_SIZE };
	return headers && sw_image_read_headers(image);
}

/* Every thread that gets here first stores the same values. */
static struct sw_range program_range(struct sw_image *scratch)
{
	static struct {
		sw_aligned_u64 start, size;
	} known;
	sw_addr size = __atomic_load_n(&known.size, __ATOMIC_ACQUIRE);

	if (size || !find_program(scratch))
		return (struct sw_range){ __atomic_load_n(&known.start, __ATOMIC_RELAXED), size };
	__atomic_store_n(&known.start, scratch->range.start, __ATOMIC_RELAXED);
	__atomic_store_n(&known.size, scratch->range.size, __ATOMIC_RELEASE);
	return scratch->range;
}

#if __GLIBC_PREREQ(2, 35) && !defined(SW_WITHOUT_DL_FIND_OBJECT)

bool sw_ask_loader(sw_addr address, struct sw_image *image)
{
	struct dl_find_object found;

	if (address > UINTPTR_MAX || _dl_find_object(sw_pointer(address), &found))
		return false;
	image->range.start = sw_address(found.dlfo_map_start);
	image->range.size = sw_address(found.dlfo_map_end) - image->range.start;
	image->link_map = found.dlfo_link_map;
	image->headers = NULL;
	return true;
}

/* dlopen appends to the loader's list, so all that precedes the loader came with the program. */
static bool came_with_program(const struct sw_image *image)
{
	struct sw_image loader;

	if (!sw_ask_loader(sw_auxiliary_value(AT_BASE), &loader))
		return false;
	for (const struct link_map *map = loader.link_map; map; map = map->l_prev)
		if (map == image->link_map)
			return true;
	return false;
}

#else

static int take_if_it_holds(struct dl_phdr_info *object, size_t size, void *result)
{
	struct sw_image *wanted = result, image = { .headers = object->dlpi_phdr,
						    .header_count = object->dlpi_phnum,
						    .bias = object->dlpi_addr };

	(void)size;
	measure(&image);
	if (!sw_range_has(image.range, wanted->range.start, 1))
		return 0;
	*wanted = image;
	return 1;
}

/* This takes the loader's lock. */
bool sw_ask_loader(sw_addr address, struct sw_image *image)
{
	image->range.start = address;
	return dl_iterate_phdr(take_if_it_holds, image);
}

/* libc at least, since this library needs it. */
static bool came_with_program(const struct sw_image *image)
{
	return sw_range_has(image->range, (uintptr_t)dl_iterate_phdr, 1);
}

#endif

bool sw_image_at(sw_addr address, struct sw_image *image)
{
	if (sw_range_has(program_range(image), address, 1))
		return find_program(image);
	return sw_ask_loader(address, image);
}

bool sw_image_is_never_unloaded(const struct sw_image *image)
{
	return sw_range_has(image->range, sw_auxiliary_value(AT_ENTRY), 1) ||
	       came_with_program(image);
}
