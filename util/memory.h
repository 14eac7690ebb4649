/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Memory for the command. Running out of it ends the process with a message, so callers need no
 * checks. SW_VECTOR is an array that grows as it is filled.
 */
#ifndef SW_UTIL_MEMORY_H
#define SW_UTIL_MEMORY_H

#include <stddef.h>

/* Zeroed, and never null. */
void *sw_calloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *sw_malloc(size_t size) __attribute__((returns_nonnull)); /* not zeroed */
void *sw_duplicate(const void *bytes, size_t size) __attribute__((returns_nonnull));
char *sw_asprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* qsort, but an empty array may be null. */
void sw_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
#define SW_COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

void *sw_grow(void *items, size_t *capacity, size_t needed, size_t size)
	__attribute__((returns_nonnull));

/* All zeroes is empty. Its owner frees `items`. */
#define SW_VECTOR(type)                                                             \
	struct {                                                                    \
		type *items; /* NOLINT(bugprone-macro-parentheses): it is a type */ \
		size_t count, capacity;                                             \
	}

/* Adds `more` elements, not yet set, and gives the first. */
#define SW_EXTEND(vector, more)                                                                 \
	((vector).count += (more),                                                              \
	 (vector).items = (vector).items && (vector).count <= (vector).capacity                 \
				  ? (vector).items                                              \
				  : sw_grow((vector).items, &(vector).capacity, (vector).count, \
					    sizeof(*(vector).items)),                           \
	 (vector).items + (vector).count - (more))
#define SW_PUSH(vector) SW_EXTEND(vector, 1)
#define SW_SORT(vector, compare) \
	sw_qsort((vector).items, (vector).count, sizeof(*(vector).items), compare)

#endif
