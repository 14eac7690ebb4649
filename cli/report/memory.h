/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Allocation for reports. Without memory there is no report, so these end the program instead. */
#ifndef SW_REPORT_MEMORY_H
#define SW_REPORT_MEMORY_H

#include <stddef.h>

/* Returns its argument, which is the result of an allocation. */
void *sw_must_have(void *memory) __attribute__((returns_nonnull));

/* Zeroed. */
void *sw_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

char *sw_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes room for one more element, zeroed, in an array that only this function has grown. */
void *sw_extend(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends a zeroed element and yields its address. */
#define SW_APPEND(array, count) \
	((array) = sw_extend(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])

/* As qsort, but an empty array may be null. */
void sw_sort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *));

#define SW_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

#endif
