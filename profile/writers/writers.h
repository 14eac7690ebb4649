/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A writer turns a profile into one file format: a flame graph, folded stacks or pprof. The same
 * profile always gives the same bytes. Writers do not report failed writes; the caller checks the
 * stream afterwards.
 */
#ifndef SW_PROFILE_WRITERS_WRITERS_H
#define SW_PROFILE_WRITERS_WRITERS_H

#include "profile/profile.h"

#include <stdio.h>

#define SW_PROFILE_EXTENSIONS ".html, .svg, .folded or .pb.gz"

typedef void sw_profile_writer(const struct sw_profile *profile, FILE *out);

sw_profile_writer sw_write_html, sw_write_svg, sw_write_folded, sw_write_pprof;

/* As in "cpu time: 4.20 s, 416 samples", and the part after the colon for some of it. To free. */
char *sw_total_text(const struct sw_profile *profile);
char *sw_amount_text(const struct sw_profile *profile, uint64_t weight, uint64_t count);

/* The writer that a file's extension asks for, or null. */
sw_profile_writer *sw_profile_writer_for(const char *path);

/* Where that extension starts, in a path that has a writer. */
const char *sw_profile_extension(const char *path);

#endif
