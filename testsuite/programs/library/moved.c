/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Walks of a program whose text, and whose libraries' text, is a copy in anonymous memory. */
#include "move_text.h"
#include "oracle.h"

static bool agrees;

static int compare(const void *left, const void *right)
{
	agrees = agrees_with_glibc();
	return *(const char *)left - *(const char *)right;
}

static bool is_walked_after_move(void)
{
	char letters[] = "ba";

	move_text(MAP_PRIVATE);
	qsort(letters, 2, 1, compare);
	return agrees;
}

int main(void)
{
	check("text that was moved", passes_in_child(is_walked_after_move));
	return 0;
}
