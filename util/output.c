/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/output.h"
#include "util/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static bool open_temporary(struct sw_output *output, mode_t mode)
{
	char *name = sw_asprintf("%s.XXXXXX", output->path);
	int fd = mkostemp(name, O_CLOEXEC);

	if (fd < 0) {
		free(name);
		return false;
	}
	output->temporary = name;
	if (fchmod(fd, mode) == 0)
		output->stream = fdopen(fd, "w");
	if (!output->stream)
		close(fd);
	return output->stream;
}

bool sw_output_open(struct sw_output *output, const char *path)
{
	struct stat old;
	bool exists;

	*output = (struct sw_output){ 0 };
	if (!path || !strcmp(path, "-")) {
		output->stream = stdout;
		return true;
	}
	exists = stat(path, &old) == 0;
	if (exists && !S_ISREG(old.st_mode)) {
		output->stream = fopen(path, "we");
		return output->stream;
	}
	output->path = exists ? realpath(path, NULL) : sw_asprintf("%s", path);
	if (output->path && open_temporary(output, exists ? old.st_mode & 0777 : new_file_mode()))
		return true;
	sw_output_discard(output);
	return false;
}

bool sw_output_commit(struct sw_output *output)
{
	bool written = fflush(output->stream) == 0 && !ferror(output->stream);

	if (written && output->stream != stdout) {
		written = fclose(output->stream) == 0;
		output->stream = NULL;
	}
	if (written && output->temporary && (written = !rename(output->temporary, output->path))) {
		free(output->temporary);
		output->temporary = NULL;
	}
	if (!written && !errno)
		errno = EIO;
	sw_output_discard(output);
	return written;
}

void sw_output_discard(struct sw_output *output)
{
	int cause = errno;

	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->path);
	*output = (struct sw_output){ 0 };
	errno = cause;
}
