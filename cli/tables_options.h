/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * `tables`, `dump` and `check` all run the translator, so they share the option that tells it where
 * debug files are.
 */
#ifndef SW_CLI_TABLES_OPTIONS_H
#define SW_CLI_TABLES_OPTIONS_H

#include "translator/translate.h"

#include <getopt.h>

#define SW_DEBUG_PATH_OPTION                               \
	{                                                  \
		"debug-path", required_argument, NULL, 'D' \
	}
#define SW_DEBUG_PATH_HELP \
	"  --debug-path=PATH  where debug files are (default :.debug:/usr/lib/debug)"

/* Like sw_next_option, but takes in --debug-path. */
int sw_next_translate_option(int argc, char **argv, const char *letters, const struct option *names,
			     struct sw_translate_options *options);

#endif
