/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * After dlclose, another library may be loaded at the same address, and the old one's cached rules
 * must not apply to it. So each object that can be unloaded is recognized by its build-id, and has
 * cache keys of its own.
 */
#ifndef SW_LIB_PROCESS_OBJECTS_H
#define SW_LIB_PROCESS_OBJECTS_H

#include "lib/process/keys.h"

/*
 * The cache keys of the object that is now at an address. False if there is none, or nothing to
 * tell it from its successors by. Signal-safe.
 */
bool sw_object_keys(sw_addr address, struct sw_keys *keys);

#endif
