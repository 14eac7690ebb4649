/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The compression libraries are called directly, because elfutils puts no bound on what it unpacks,
 * and Debian 12's elfutils lacks zstd.
 */
#include "objfile/decompress.h"
#include "objfile/bounds.h"
#include "runtime/unwind/base.h"
#include "util/memory.h"

#include <bzlib.h>
#include <errno.h>
#include <lzma.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAX_MAGIC_SIZE 6
#define GUESSED_GROWTH 8 /* a stream need not state its size */
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

enum outcome { UNPACKED, NEEDS_ROOM, DAMAGED };

struct job {
	const void *packed;
	size_t packed_size;
	void *plain;
	size_t plain_size; /* the room there is, and then what was used */
};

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

static enum outcome outcome_of(int error, int needs_room)
{
	if (!error)
		return UNPACKED;
	return error == needs_room ? NEEDS_ROOM : DAMAGED;
}

static enum outcome unpack_gzip(struct job *job)
{
	z_stream stream = { .next_in = (void *)job->packed,
			    .avail_in = (uInt)job->packed_size,
			    .next_out = job->plain,
			    .avail_out = (uInt)job->plain_size };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);

	/* A file may have several members. */
	while (status == Z_OK && (status = inflate(&stream, Z_FINISH)) == Z_STREAM_END &&
	       stream.avail_in && *stream.next_in == *(const Bytef *)job->packed)
		status = inflateReset(&stream);
	inflateEnd(&stream);
	job->plain_size -= stream.avail_out;
	if (status == Z_STREAM_END)
		return UNPACKED;
	return stream.avail_out ? DAMAGED : NEEDS_ROOM;
}

static enum outcome unpack_bzip2(struct job *job)
{
	unsigned size = (unsigned)job->plain_size;
	int error = BZ2_bzBuffToBuffDecompress(job->plain, &size, (char *)job->packed,
					       (unsigned)job->packed_size, 0, 0);

	job->plain_size = size;
	return outcome_of(error, BZ_OUTBUFF_FULL);
}

/* liblzma 5.4 reports a stream that is cut short as a lack of room. */
static bool has_xz_footer(const char *bytes, size_t size)
{
	while (!bytes[size - 1])
		size--;
	return !memcmp(bytes + size - 2, "YZ", 2);
}

static enum outcome unpack_xz(struct job *job)
{
	uint64_t memory = 256 << 20; /* xz -9 needs 65 MiB */
	size_t taken = 0, room = job->plain_size;

	if (!has_xz_footer(job->packed, job->packed_size))
		return DAMAGED;
	job->plain_size = 0;
	return outcome_of((int)lzma_stream_buffer_decode(&memory, LZMA_CONCATENATED, NULL,
							 job->packed, &taken, job->packed_size,
							 job->plain, &job->plain_size, room),
			  LZMA_BUF_ERROR);
}

static enum outcome unpack_zstd(struct job *job)
{
	job->plain_size =
		ZSTD_decompress(job->plain, job->plain_size, job->packed, job->packed_size);
	return outcome_of((int)ZSTD_getErrorCode(job->plain_size), ZSTD_error_dstSize_tooSmall);
}

static const struct format {
	const char *magic;
	enum outcome (*unpack)(struct job *job);
} formats[] = {
	{ "\x1f\x8b", unpack_gzip },
	{ "BZh", unpack_bzip2 },
	{ "\3757zXZ", unpack_xz },
	{ "\x28\xb5\x2f\xfd", unpack_zstd },
};

static const struct format *format_of(const void *bytes, size_t size)
{
	for (const struct format *format = formats; format < formats + SW_COUNT(formats); format++)
		if (size >= strlen(format->magic) &&
		    !memcmp(bytes, format->magic, strlen(format->magic)))
			return format;
	return NULL;
}

bool sw_is_compressed(const void *bytes, size_t size)
{
	return format_of(bytes, size);
}

static enum outcome unpack_in_growing_room(const struct format *format, struct job *job)
{
	sw_u64 most = SW_MAX_GROWN_SIZE(job->packed_size), room = job->packed_size;
	enum outcome outcome = NEEDS_ROOM;

	most = most < SW_MAX_DATA_SIZE ? most : SW_MAX_DATA_SIZE;
	while (outcome == NEEDS_ROOM && room < most) {
		room = room * GUESSED_GROWTH < most ? room * GUESSED_GROWTH : most;
		free(job->plain);
		job->plain = sw_calloc((size_t)room, 1);
		job->plain_size = (size_t)room;
		outcome = format->unpack(job);
	}
	return outcome;
}

const char *sw_decompress(const void *bytes, size_t size, void **out, size_t *out_size)
{
	const struct format *format = format_of(bytes, size);
	struct job job = { .packed = bytes, .packed_size = size };
	enum outcome outcome = format ? unpack_in_growing_room(format, &job) : DAMAGED;

	*out = outcome == UNPACKED ? job.plain : NULL;
	*out_size = outcome == UNPACKED ? job.plain_size : 0;
	if (outcome == UNPACKED)
		return NULL;
	free(job.plain);
	return outcome == DAMAGED ? "its compressed data is truncated or damaged"
				  : SW_UNPACKS_TOO_FAR;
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

const char *sw_decompress_file(int *fd, size_t size)
{
	char magic[MAX_MAGIC_SIZE];
	ssize_t got = pread(*fd, magic, sizeof(magic), 0);
	void *packed, *plain = NULL;
	const char *fault;

	if (got < 0)
		return strerror(errno);
	if (!format_of(magic, (size_t)got))
		return NULL;
	if (size > SW_MAX_DATA_SIZE)
		return SW_UNPACKS_TOO_FAR;
	packed = sw_calloc(size, 1);
	got = pread(*fd, packed, size, 0);
	fault = got < 0 ? strerror(errno) : sw_decompress(packed, (size_t)got, &plain, &size);
	free(packed);
	fault = fault ? fault : replace_file(fd, plain, size);
	free(plain);
	return fault;
}
