/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A stack id outlives the files and tables of its frames, whose places are used again. So a user
 * frame is stored with the number of a unit, which is never used again. A unit stands for an object
 * or, if a file had no table yet, for that file. When that is evicted, the unit keeps its path and
 * the names of just those frames that have ids.
 */
#ifndef SW_IDS_UNITS_H
#define SW_IDS_UNITS_H

#include "../build_id.h"
#include "../symbolize.h"
#include "../walker.h"
#include "stored_frame.h"

/* Each has a frame of its own in the tree, so they last as long as the ids do. */
#define SW_MAX_ID_UNITS (STAPWIND_MAX_IDS < SW_MAX_INDEX ? STAPWIND_MAX_IDS : SW_MAX_INDEX)
/* It stands for every file that the list had no room for. */
#define SW_UNKNOWN_UNIT 0

/* These three need a running probe. */
static u32 sw_unit_of(const struct sw_mapping *mapping);
static const char *sw_describe_unit(u32 unit, struct sw_build_id *id);
static void sw_symbolize_in_unit(u32 id, const struct sw_stored_frame *frame,
				 struct sw_symbol_info *info);

/*
 * For an eviction, once no probe can add an id to what is going: the files that are SW_EVICTED, and
 * the late objects with no file. Probes that start later do not look at those. May sleep.
 */
static void sw_save_names_of_evicted(void);

/* These two may sleep. */
static int sw_units_init(void);
static void sw_units_deinit(void);

#endif
