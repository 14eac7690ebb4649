/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads a test's input into memory of exactly its size, so that sanitizers see any overrun. */
#ifndef TEST_WHOLE_FILE_H
#define TEST_WHOLE_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct whole_file {
	void *bytes;
	size_t size;
};

static inline struct whole_file read_whole_file(const char *path)
{
	FILE *stream = fopen(path, "rb");
	struct whole_file file = { 0 };
	struct stat status;

	if (stream && !fstat(fileno(stream), &status)) {
		file.size = (size_t)status.st_size;
		file.bytes = malloc(file.size);
	}
	if (!file.bytes || fread(file.bytes, 1, file.size, stream) != file.size) {
		perror(path);
		exit(2);
	}
	fclose(stream);
	return file;
}

#endif
