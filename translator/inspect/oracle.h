/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * `stapwind check` tests the translator against an independent reader of call frame information,
 * which is libdw. This opens an object in libdw, and asks it for the frame at one of the
 * translator's addresses.
 */
#ifndef SW_TRANSLATOR_INSPECT_ORACLE_H
#define SW_TRANSLATOR_INSPECT_ORACLE_H

#include "translator/object.h"

struct sw_oracle {
	Elf *elf;
	Dwarf_CFI *eh_frame;
	Dwfl *session;
	Dwfl_Module *module;
	Dwarf_CFI *debug_frame;
	Dwarf_Addr debug_bias;
	sw_addr debug_shift; /* from an address in the current span to libdw's */
};

/* Returns null, or what is wrong. The object must outlive the oracle. */
const char *sw_oracle_init(struct sw_oracle *oracle, struct sw_object *object);
void sw_oracle_deinit(struct sw_oracle *oracle);

/* Says which span the next addresses are in. */
void sw_oracle_enter(struct sw_oracle *oracle, const struct sw_object_span *span);

/*
 * A frame from malloc, or null; *is_unread then says that libdw failed to decode one. The answer
 * holds for *extent bytes.
 */
Dwarf_Frame *sw_oracle_frame(const struct sw_oracle *oracle, sw_addr address, sw_u64 *extent,
			     bool *is_unread);

#endif
