/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Kernel modules, MiniDebugInfo and debug sections are often compressed. This recognises the format
 * by its first bytes and unpacks it in memory, up to the limits in bounds.h.
 */
#ifndef SW_OBJFILE_DECOMPRESS_H
#define SW_OBJFILE_DECOMPRESS_H

#include <stdbool.h>
#include <stddef.h>

/* An anonymous file with these bytes, or -1 with errno set. */
int sw_memory_file(const void *bytes, size_t size);

bool sw_is_compressed(const void *bytes, size_t size);

/*
 * Gives the contents of gzip, bzip2, xz or zstd data in *out, from malloc. Returns null, or what
 * is wrong; then *out is null.
 */
const char *sw_decompress(const void *bytes, size_t size, void **out, size_t *out_size);

/*
 * If *fd is compressed, closes it and puts there a file with its contents. Returns null, or what
 * is wrong.
 */
const char *sw_decompress_file(int *fd, size_t size);

#endif
