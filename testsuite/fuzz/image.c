/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The library's reading of a loaded object. The input is its memory, from the ELF header on. Only
 * the headers and the readable PT_LOAD segments can be read, to the byte; all else may be junk.
 */
#include "fuzz.h"

/* Whole, for the parts that run only on ARM or once in a process. */
#include "lib/process/image.c" /* NOLINT(bugprone-suspicious-include) */
#include "runtime/unwind/cpu/machines.h"

#include <sanitizer/asan_interface.h>
#include <string.h>

#define MEMORY_SIZE (128U << 10)
#define MAX_SEGMENTS_TRIED 4
#define PLACES_TRIED 16

static _Alignas(SW_PAGE_SIZE) uint8_t memory[MEMORY_SIZE];
static const ElfW(Ehdr) *const file = (const void *)memory;

static void fill_memory(struct input input)
{
	size_t size = input.size < MEMORY_SIZE ? input.size : MEMORY_SIZE;

	ASAN_UNPOISON_MEMORY_REGION(memory, MEMORY_SIZE);
	memset(mempcpy(memory, input.bytes, size), 0, MEMORY_SIZE - size);
}

static struct sw_range range_of(const struct sw_image *image, unsigned segment)
{
	return (struct sw_range){ image->bias + image->headers[segment].p_vaddr,
				  image->headers[segment].p_memsz };
}

/* False if a segment does not fit, as the loader would fail too. */
static bool map_segments(const struct sw_image *image)
{
	const struct sw_range all = { sw_address(memory), MEMORY_SIZE };

	ASAN_POISON_MEMORY_REGION(memory + sizeof(*file), MEMORY_SIZE - sizeof(*file));
	ASAN_UNPOISON_MEMORY_REGION(image->headers, image->header_count * sizeof(*image->headers));
	for (unsigned i = 0; i < image->header_count; i++) {
		const struct sw_range range = range_of(image, i);

		if (image->headers[i].p_type != PT_LOAD)
			continue;
		if (!sw_range_has(all, range.start, range.size))
			return false;
		if (image->headers[i].p_flags & PF_R)
			ASAN_UNPOISON_MEMORY_REGION(sw_pointer(range.start), range.size);
	}
	return true;
}

static void check_readable(const void *bytes, size_t size)
{
	const struct sw_range all = { sw_address(memory), MEMORY_SIZE };

	assert(!size || (sw_range_has(all, sw_address(bytes), size) &&
			 !__asan_region_is_poisoned((void *)bytes, size)));
}

static void find_rules(const struct sw_image_data *data, sw_addr site)
{
	struct sw_rule rule;

	sw_cfi_find_rule(&data->eh_frame, &data->index, site, &rule);
	check_rule(sw_native_cpu(), &rule);
	sw_sframe_find_rule(&data->sframe, site, &rule);
	check_rule(sw_native_cpu(), &rule);
	sw_ehabi_find_rule(&data->ehabi, site, &rule);
	check_rule(sw_cpu_for_machine(EM_ARM), &rule);
}

static void look_in_code(const struct sw_image *image, const struct sw_image_data *data)
{
	for (unsigned i = 0, tried = 0; i < image->header_count && tried < MAX_SEGMENTS_TRIED;
	     i++) {
		const struct sw_range code =
			sw_image_segment(image, range_of(image, i).start, PF_X);

		tried += code.size != 0;
		for (unsigned place = 0; code.size && place < PLACES_TRIED; place++)
			find_rules(data, code.start + code.size * place / PLACES_TRIED);
	}
}

void fuzz(struct input input)
{
	struct sw_image image = { .range = { sw_address(memory), MEMORY_SIZE } };
	struct sw_image_data data;
	struct sw_range id;

	fill_memory(input);
	if (!sw_image_read_headers(&image) || !map_segments(&image))
		return;
	id = sw_image_build_id(&image);
	check_readable(sw_pointer(id.start), id.size);
	sw_image_find_data(&image, &data);
	find_ehabi(&image, &data.ehabi);
	if (!data.index.eh_frame_address)
		place_eh_frame(
			&image,
			search_for_eh_frame(&image, image.bias + file->e_entry, &data.eh_frame),
			&data.eh_frame);
	check_readable(data.eh_frame.bytes, data.eh_frame.size);
	check_readable(data.ehabi.index, data.ehabi.index_size);
	check_readable(data.ehabi.tables, data.ehabi.tables_size);
	look_in_code(&image, &data);
}
