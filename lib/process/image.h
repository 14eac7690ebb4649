/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An image is an ELF object as the loader has mapped it. The library finds an object's unwind data
 * and build-id through its program headers in memory, and never opens its file. Signal-safe.
 */
#ifndef SW_LIB_PROCESS_IMAGE_H
#define SW_LIB_PROCESS_IMAGE_H

#include "formats/cfi.h"
#include "formats/ehabi.h"
#include "formats/sframe.h"
#include "lib/cpu/native.h"

#include <link.h>
#include <stdbool.h>

#ifdef __ARM_EABI__
#define SW_HAS_EHABI 1
#else
#define SW_HAS_EHABI 0
#endif

struct sw_image {
	struct sw_range range;
	const struct link_map
		*link_map; /* only compared: it is on the heap, which may be damaged */
	/* Null until sw_image_read_headers. */
	const ElfW(Phdr) * headers;
	sw_addr bias; /* from addresses as linked to addresses as loaded */
	unsigned header_count;
};

/*
 * Both find the object that holds an address, without reading it. For the main program,
 * sw_ask_loader may give only the part around the address.
 */
bool sw_image_at(sw_addr address, struct sw_image *image);
bool sw_ask_loader(sw_addr address, struct sw_image *image);

bool sw_image_read_headers(struct sw_image *image);

/* The rest need the headers. */

/* True if it is certain that the object will never be unloaded. */
bool sw_image_is_never_unloaded(const struct sw_image *image);

/* The loaded segment that holds an address and has all these PF_ flags, or an empty range. */
struct sw_range sw_image_segment(const struct sw_image *image, sw_addr address, unsigned flags);

/* The bytes of the build-id, or an empty range. */
struct sw_range sw_image_build_id(const struct sw_image *image);

/* Where an object's unwind data is. What it lacks is empty. */
struct sw_image_data {
	struct sw_cfi_section eh_frame;
	struct sw_cfi_index index;
	struct sw_sframe sframe;
	struct sw_ehabi ehabi;
};

void sw_image_find_data(const struct sw_image *image, struct sw_image_data *data);

#endif
