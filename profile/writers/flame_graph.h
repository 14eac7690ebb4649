/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A flame graph that needs no script, and so also works as an image. Each frame is an inner <svg>,
 * placed in percent: that clips its name and follows the window's width.
 */
#ifndef SW_PROFILE_WRITERS_FLAME_GRAPH_H
#define SW_PROFILE_WRITERS_FLAME_GRAPH_H

#include "profile/call_tree.h"

#include <stdio.h>

/* In pixels. */
uint32_t sw_flame_graph_height(const struct sw_profile *profile, const struct sw_call_tree *tree);

/* Writes an <svg> element with the id "still". page/style.css has its colours. */
void sw_put_flame_graph(const struct sw_profile *profile, const struct sw_call_tree *tree,
			FILE *out);

#endif
