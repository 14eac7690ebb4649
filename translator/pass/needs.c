/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pass/needs.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIGNS 4

/* stap copies the C of each tapset function that is used, comments included. */
static const struct {
	const char *macro;
	const char *signs[MAX_SIGNS];
} kinds[SW_NEEDS] = {
	[SW_NEED_STACKS] = { NULL, { "#define STP_NEED_UNWIND_DATA" } },
	[SW_NEED_USER_STACKS] = { "SW_USER_STACKS",
				  { "_stp_stack_user_", "_stp_stack_unwind_one_user", "SW_USER" } },
	[SW_NEED_SYMBOLS] = { NULL,
			      { "pragma:symbols", "_stp_snprint_addr", "_stp_kallsyms_lookup" } },
	/* print_backtrace_fileline misspells its pragma, so look for its format flag too. */
	[SW_NEED_LINES] = { "SW_LINES", { "#define STP_NEED_LINE_DATA", "_STP_SYM_FULLER" } },
	[SW_NEED_IDS] = { "SW_IDS", { "stapwind:ids" } },
	[SW_NEED_MIXED] = { "SW_MIXED", { "stapwind:mixed" } },
	[SW_NEED_SAMPLER] = { "SW_SAMPLER", { "stapwind:sampler" } },
	[SW_NEED_STOCK_MAPPINGS] = { "SW_STOCK_MAPPINGS",
				     { "_stp_umodule_relocate", "_stp_umod_lookup",
				       "stap_find_vma_map_info" } },
};

bool sw_find_needs(const char *path, bool needs[SW_NEEDS])
{
	FILE *in = fopen(path, "re");
	size_t capacity = 0;
	char *line = NULL;
	bool whole;

	if (!in)
		return false;
	while (getline(&line, &capacity, in) > 0)
		for (int need = 0; need < SW_NEEDS; need++)
			for (int i = 0; i < MAX_SIGNS && kinds[need].signs[i]; i++)
				needs[need] |= strstr(line, kinds[need].signs[i]) != NULL;
	whole = !ferror(in);
	free(line);
	fclose(in);
	return whole;
}

void sw_write_needs(FILE *out, const bool needs[SW_NEEDS])
{
	for (int need = 0; need < SW_NEEDS; need++)
		if (kinds[need].macro)
			fprintf(out, "#define %s %d\n", kinds[need].macro, needs[need]);
}
