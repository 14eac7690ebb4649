/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/log.h"

#include "util/memory.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FLAGS (O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY)
#define LOCK_TRIES 500
#define LOCK_PAUSE_MICROSECONDS 10000

bool sw_log_open(struct sw_log *log, const char *path)
{
	struct stat status;

	*log = (struct sw_log){ .fd = open(path, FLAGS, 0666) };
	if (log->fd < 0 || fstat(log->fd, &status))
		return !sw_fail("%s: %s", path, strerror(errno));
	log->path = S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
	return true;
}

/* Of a byte beyond all watchers' ids. A report matters more than its turn, so the wait is short. */
static void set_lock(int fd, short type)
{
	struct flock lock = { .l_type = type, .l_start = INT32_MAX - 1, .l_len = 1 };

	for (int i = 0; i < LOCK_TRIES && fcntl(fd, F_SETLK, &lock) && errno == EAGAIN; i++)
		usleep(LOCK_PAUSE_MICROSECONDS);
}

/* Returns how much was written. The program may have made a shared descriptor non-blocking. */
static size_t write_all(int fd, const char *text, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t written = write(fd, text + done, size - done);

		if (written > 0)
			done += (size_t)written;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		else if (errno != EINTR)
			break;
	}
	return done;
}

/* Returns 0 or an errno value. */
static int append(int fd, bool is_file, const char *text, size_t size)
{
	size_t done;
	int error;

	set_lock(fd, F_WRLCK);
	done = write_all(fd, text, size);
	error = done < size ? errno : 0;
	if (error && done && is_file && ftruncate(fd, lseek(fd, 0, SEEK_CUR) - (off_t)done))
		error = errno;
	set_lock(fd, F_UNLCK);
	return error;
}

/* What is written to a file that has been deleted would be lost, so that is made anew. */
static int add_text(const struct sw_log *log, const char *text, size_t size)
{
	struct stat status;
	int fd, error;

	if (!log->path || fstat(log->fd, &status) || status.st_nlink)
		return append(log->fd, log->path, text, size);
	fd = open(log->path, FLAGS | O_NOFOLLOW, 0666);
	if (fd < 0)
		return errno;
	error = append(fd, true, text, size);
	close(fd);
	return error;
}

bool sw_log_add(const struct sw_log *log, int report)
{
	const off_t end = lseek(report, 0, SEEK_END);
	const size_t size = end > 0 ? (size_t)end : 0;
	char *text = sw_calloc(size + 1, 1);
	int error = pread(report, text, size, 0) == end ? add_text(log, text, size) : EIO;

	if (error && log->fd != STDERR_FILENO) {
		sw_fail("%s: %s, so the report follows here", log->path ? log->path : "the output",
			strerror(error));
		append(STDERR_FILENO, false, text, size);
	}
	free(text);
	return !error;
}
