/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/report/memory.h"

#include "cli/command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *sw_must_have(void *memory)
{
	if (!memory)
		exit(sw_fail("out of memory"));
	return memory;
}

void *sw_allocate(size_t count, size_t size)
{
	return sw_must_have(calloc(count ? count : 1, size));
}

char *sw_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return sw_must_have(text);
}

void *sw_extend(void *array, size_t count, size_t size)
{
	/* The capacity is the count rounded up to a power of two, so it need not be stored. */
	if (!(count & (count - 1)))
		array = sw_must_have(reallocarray(array, count ? 2 * count : 1, size));
	memset((char *)array + count * size, 0, size);
	return array;
}

void sw_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count)
		qsort(array, count, size, compare);
}
