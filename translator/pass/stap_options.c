/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pass/stap_options.h"

#include <string.h>

/* Those of stap's short options that take a value. */
static const char value_letters[] = "pIeEoRramcxDsldLSBJGT";

char *sw_next_stap_value(char **argv, int *index, char option)
{
	for (; argv[*index] && strcmp(argv[*index], "--") != 0; ++*index) {
		char *word = argv[*index], *letter = strpbrk(word, value_letters);

		if (word[0] != '-' || word[1] == '-' || !letter)
			continue;
		if (!letter[1] && !argv[++*index])
			break;
		if (*letter == option)
			return letter[1] ? letter + 1 : argv[*index];
	}
	return NULL;
}
