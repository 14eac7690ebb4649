/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A library may be unloaded and another loaded in its place, so an address alone does not identify
 * code in a trace. Each such object therefore gets a number, which frames carry beside their
 * address. A number stays valid after its object has gone. Signal-safe.
 */
#ifndef SW_CALLS_PRELOAD_OBJECTS_H
#define SW_CALLS_PRELOAD_OBJECTS_H

#include "lib/cpu/native.h"

#include <stdbool.h>

struct sw_calls_object {
	struct sw_range range;
	sw_addr bias;
	sw_addr build_id_address;
	bool is_ready; /* once set, nothing else changes */
	bool is_never_unloaded;
	sw_u8 build_id_size;
	sw_u8 build_id[64]; /* or without one, the start of the file's name */
	char path[2048];    /* short enough for the event to fit LTTng's smallest buffer */
};

#define SW_CALLS_MAX_OBJECTS 4096

/* The object number for a frame at this address. calls/format.h has the special values. */
unsigned sw_calls_object_at(sw_addr address);

/* Is this object the one that is now at an address in a live frame? */
bool sw_calls_object_is_at(unsigned number, sw_addr address);

/* The highest number given out, and the object of a number; null if it is not ready. */
unsigned sw_calls_object_count(void);
const struct sw_calls_object *sw_calls_object(unsigned number);

#endif
