/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A call to another library goes through a stub in the procedure linkage table (PLT), which jumps
 * through a slot of the GOT. ARM's stubs vary in size, so these decode the one at an offset.
 */
#ifndef SW_TRANSLATOR_NAMES_PLT_H
#define SW_TRANSLATOR_NAMES_PLT_H

#include "objfile/elf_contents.h"

struct sw_plt_entry {
	sw_addr slot; /* in the GOT; 0 if this is no entry */
	size_t size;
};

struct sw_plt_entry sw_aarch64_plt_entry(const struct sw_contents *code, size_t start);
struct sw_plt_entry sw_arm_plt_entry(const struct sw_contents *code, size_t start);

#endif
