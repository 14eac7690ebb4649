/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The readers of the `text` target that need stand-ins, and so have files of their own. */
#ifndef FUZZ_TEXT_H
#define FUZZ_TEXT_H

#include "fuzz.h"

#include <stdio.h>

/* `in` reads the same bytes. */
typedef void text_reader(struct input input, FILE *in, unsigned parameter);

text_reader read_maps, read_rc_file;

#endif
