/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Marks once, with its argument. */
#include "mark.h"

int main(int argc, char **argv)
{
	mark(argv[argc - 1]);
	return 0;
}
