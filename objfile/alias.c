/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/alias.h"

#include "util/memory.h"

#include <string.h>

uint32_t sw_alias_rank(const char *name, const GElf_Sym *entry)
{
	unsigned binding = GELF_ST_BIND(entry->st_info), underscores = 0;
	uint32_t rank = entry->st_size != 0;

	while (underscores < UINT8_MAX && name[underscores] == '_')
		underscores++;
	rank = rank << 1 | (binding != STB_LOCAL);
	rank = rank << 8 | (UINT8_MAX - underscores);
	return rank << 1 | (binding != STB_WEAK);
}

bool sw_is_symbol_name(const char *name)
{
	if (name[0] == '$' && name[1] && (!name[2] || name[2] == '.'))
		return false;
	return name[0] && name[0] != '@' && strncmp(name, ".L", 2) != 0;
}

size_t sw_unversioned_length(const char *name)
{
	return strcspn(name, "@");
}

int sw_compare_aliases(const struct sw_alias *a, const struct sw_alias *b)
{
	size_t a_length, b_length;

	if (a->rank != b->rank)
		return SW_COMPARE(b->rank, a->rank);
	a_length = sw_unversioned_length(a->name);
	b_length = sw_unversioned_length(b->name);
	return a_length != b_length ? SW_COMPARE(a_length, b_length) : strcmp(a->name, b->name);
}
