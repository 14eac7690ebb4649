/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Names and prints the frames of a stack id, which may be long after its process or module has
 * gone. Needs a running probe.
 */
#ifndef SW_IDS_PRINT_H
#define SW_IDS_PRINT_H

#include "../objects.h"
#include "../symbolize.h"
#include "ids.h"

/* For a frame of the kind SW_STORED_MODULE_SPAN: its span, and its offset in that. */
static const struct sw_span *sw_stored_module_span(const struct sw_stored_frame *frame,
						   u64 *offset);
static void sw_symbolize_stored(struct sw_walker *scratch, u32 id, struct sw_symbol_info *info);

#endif
