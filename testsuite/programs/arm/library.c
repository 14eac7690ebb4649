/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A tour of libc, whose code was made without these tests in mind. */
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int compare(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int main(int argc, char **argv)
{
	const char *words[] = { "walk", "frame", "rule", "table", "stack", "guess" };
	time_t then = 1000000000;
	char text[128], word[16];
	regex_t pattern;
	int matches;

	qsort(words, sizeof(words) / sizeof(*words), sizeof(*words), compare);
	snprintf(text, sizeof(text), "%s %g %lld", words[0],
		 pow(strtod("2.5e10", NULL), argc + 0.5), then * 1000LL / (argc + 6));
	if (sscanf(text, "%15s", word) != 1 || regcomp(&pattern, "^f(r|x)a+me$", REG_EXTENDED))
		return 1;
	matches = !regexec(&pattern, word, 0, NULL, 0);
	regfree(&pattern);
	strftime(text, sizeof(text), "%A %F", gmtime(&then));
	printf("%s %s\n", argv[0], text);
	return !matches;
}
