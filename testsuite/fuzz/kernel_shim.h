/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What runtime/build_id.c needs of the kernel. A file is some bytes, and none can be opened. */
#ifndef FUZZ_KERNEL_SHIM_H
#define FUZZ_KERNEL_SHIM_H

#include "fuzz.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>

typedef uint8_t u8;
typedef uint64_t u64;

struct file {
	struct input contents;
	unsigned reads;
	mode_t i_mode;
};

#define ALIGN(value, alignment) (((value) + (alignment)-1) & ~((alignment)-1))
#define min_t(type, left, right) ((type)(left) < (type)(right) ? (type)(left) : (type)(right))

#define filp_open(path, flags, mode) ((void)(path), NULL)
#define IS_ERR(file) (!(file))
#define file_inode(file) (file)
#define fput(file) ((void)(file))

static inline size_t kernel_read(struct file *file, void *bytes, size_t size, loff_t *position)
{
	size_t start = min_t(size_t, *position, file->contents.size);

	assert(*position >= 0);
	size = min_t(size_t, size, file->contents.size - start);
	memcpy(bytes, file->contents.bytes + start, size);
	*position += (loff_t)size;
	file->reads++;
	return size;
}

#endif
