/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * An image is an ELF object as it is loaded in another process. Its headers there tell what the
 * mappings no longer do: what a lost file held, and which file some anonymous code is a copy of.
 */
#ifndef SW_SNAPSHOT_LIVE_IMAGE_H
#define SW_SNAPSHOT_LIVE_IMAGE_H

#include "snapshot/live/process.h"

/*
 * The descriptor of a file that is rebuilt from what is loaded of a mapping's, or -1. It has the
 * code, the unwind data and the exported names.
 */
int sw_live_image(const struct sw_live_process *process, const struct sw_live_mapping *mapping);

/* Gives each mapping that a huge-page loader has replaced by a copy its file again. */
void sw_reclaim_moved_text(struct sw_live_process *process);

#endif
