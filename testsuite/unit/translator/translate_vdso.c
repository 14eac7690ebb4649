/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* translate_vdso VMLINUX SYMBOL: writes the raw table of a vDSO to standard output. */
#include "translator/translate.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	const struct sw_translate_options options = { .symbols = true };
	struct sw_translation table;

	if (argc != 3)
		return 2;
	if (!sw_translate_vdso(argv[1], argv[2], &options, &table)) {
		fprintf(stderr, "%s\n", table.error);
		return 1;
	}
	fwrite(table.bytes, 1, table.size, stdout);
	free(table.bytes);
	return 0;
}
