/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/readers/readers.h"

#include "objfile/bounds.h"
#include "objfile/decompress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define PIECE (1U << 16)
#define TELLING_BYTES 256U

bool sw_cut_suffix(char *text, const char *suffix)
{
	const size_t size = strlen(text), tail = strlen(suffix);

	if (size <= tail || strcmp(text + size - tail, suffix) != 0)
		return false;
	text[size - tail] = 0;
	return true;
}

/* Any protobuf message soon has small numbers, which no text has. */
static bool is_text(const unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size && i < TELLING_BYTES; i++)
		if (bytes[i] < '\t')
			return false;
	return true;
}

/* Takes the bytes over. */
static char *read_unpacked(char *bytes, size_t size, const char *name, struct sw_profile *profile)
{
	char *problem;

	if (size > 1 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2))) {
		problem = sw_asprintf("it is in UTF-16; save it as UTF-8");
	} else if (is_text((unsigned char *)bytes, size)) {
		size_t capacity = size;

		bytes = sw_grow(bytes, &capacity, size + 1, 1);
		bytes[size] = 0;
		problem = sw_read_folded(bytes, size, name, profile);
	} else {
		problem = sw_read_pprof(bytes, size, profile);
	}
	free(bytes);
	return problem;
}

char *sw_read_stored_profile(FILE *in, const char *name, struct sw_profile *profile)
{
	SW_VECTOR(char) bytes = { 0 };
	const char *fault = NULL;
	void *unpacked = NULL;
	size_t size;

	do {
		size = fread(SW_EXTEND(bytes, PIECE), 1, PIECE, in);
		bytes.count -= PIECE - size;
	} while (size && bytes.count <= SW_MAX_DATA_SIZE);
	if (size || ferror(in))
		fault = size ? SW_DATA_TOO_LARGE : strerror(errno);
	else if (!bytes.count && !strstr(name, ".folded"))
		fault = "it is empty";
	else if (!sw_is_compressed(bytes.items, bytes.count))
		return read_unpacked(bytes.items, bytes.count, name, profile);
	else
		fault = sw_decompress(bytes.items, bytes.count, &unpacked, &size);
	free(bytes.items);
	return fault ? sw_asprintf("%s", fault) : read_unpacked(unpacked, size, name, profile);
}
