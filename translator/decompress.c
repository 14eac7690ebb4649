/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/decompress.h"
#include "translator/memory.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ZSTD_OUTPUT_LIMIT ((size_t)1 << 31)
#define ZSTD_OUTPUT_TOO_SMALL 70 /* of libzstd's stable error codes */

int sw_memory_file(const void *bytes, size_t size)
{
	int fd = memfd_create("stapwind", MFD_CLOEXEC);

	for (size_t done = 0; fd >= 0 && done < size;) {
		ssize_t written = pwrite(fd, (const char *)bytes + done, size - done, (off_t)done);

		if (written <= 0) {
			close(fd);
			return -1;
		}
		done += (size_t)written;
	}
	return fd;
}

/* Debian 12's elfutils is built without zstd. Few files need it, so it is loaded on demand. */
const char *sw_decompress_zstd(const void *bytes, size_t size, void **out, size_t *out_size)
{
	void *library = dlopen("libzstd.so.1", RTLD_NOW);
	size_t (*decompress)(void *, size_t, const void *, size_t) =
		library ? dlsym(library, "ZSTD_decompress") : NULL;
	int (*error_code)(size_t) = library ? dlsym(library, "ZSTD_getErrorCode") : NULL;
	int error = ZSTD_OUTPUT_TOO_SMALL;

	if (!decompress || !error_code)
		return "it is compressed with zstd, and libzstd.so.1 is not installed";
	/* A stream need not state its size. */
	for (size_t room = 8 * size;
	     error == ZSTD_OUTPUT_TOO_SMALL && room && room < ZSTD_OUTPUT_LIMIT; room *= 2) {
		*out = sw_calloc(room, 1);
		*out_size = decompress(*out, room, bytes, size);
		error = error_code(*out_size);
		if (error)
			free(*out);
	}
	dlclose(library);
	if (!error)
		return NULL;
	*out = NULL;
	*out_size = 0;
	return "its zstd data is truncated, damaged or too large";
}

static const char *replace_file(int *fd, const void *bytes, size_t size)
{
	int plain = sw_memory_file(bytes, size);

	if (plain < 0)
		return strerror(errno);
	close(*fd);
	*fd = plain;
	return NULL;
}

static const char *decompress_zstd_file(int *fd, size_t size)
{
	void *packed = sw_calloc(size, 1), *plain = NULL;
	ssize_t got = pread(*fd, packed, size, 0);
	const char *fault =
		got < 0 ? strerror(errno) : sw_decompress_zstd(packed, (size_t)got, &plain, &size);

	if (!fault)
		fault = replace_file(fd, plain, size);
	free(packed);
	free(plain);
	return fault;
}

static const char *decompress_with_elfutils(int *fd)
{
	Elf *elf = dwelf_elf_begin(*fd);
	size_t size;
	const char *plain = elf && elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : NULL;
	const char *fault = plain ? replace_file(fd, plain, size)
				  : "its compressed data is truncated, damaged or not an ELF file";

	elf_end(elf);
	return fault;
}

const char *sw_decompress_file(int *fd, size_t size)
{
	char magic[6] = "";

	if (pread(*fd, magic, sizeof(magic), 0) < 0)
		return strerror(errno);
	if (!memcmp(magic, "\x28\xb5\x2f\xfd", 4))
		return decompress_zstd_file(fd, size);
	if (!memcmp(magic, "\x1f\x8b", 2) || !memcmp(magic, "BZh", 3) ||
	    !memcmp(magic, "\3757zXZ", 6))
		return decompress_with_elfutils(fd);
	return NULL;
}
