/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_exit(void *memory)
{
	if (memory)
		return memory;
	fputs("stapwind: out of memory\n", stderr);
	exit(EXIT_FAILURE);
}

void *sw_calloc(size_t count, size_t size)
{
	return or_exit(count && size ? calloc(count, size) : calloc(1, 1));
}

void *sw_malloc(size_t size)
{
	return or_exit(malloc(size ? size : 1));
}

void *sw_duplicate(const void *bytes, size_t size)
{
	return size ? memcpy(or_exit(malloc(size)), bytes, size) : sw_calloc(1, 1);
}

char *sw_asprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return or_exit(text);
}

void sw_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count)
		qsort(items, count, size, compare);
}

void *sw_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
	*capacity = needed + needed / 2 + 16;
	return or_exit(reallocarray(items, *capacity, size));
}
