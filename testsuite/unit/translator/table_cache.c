/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The helper's cache, on a full disk, with writers that race or die, and with a damaged entry. */
#include "testsuite/unit/report.h"
#include "translator/late/cache.h"
#include "util/cache.h"
#include "translator/translate.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define HEADER_SIZE sizeof(struct sw_table_reply)
#define WRITERS 3
#define ROUNDS 100

static const struct sw_table_request request = { .flags = SW_REQUEST_CACHEABLE };
static struct sw_debug_finding debug;
static struct sw_reply original;
static int cache;

enum outcome { MISSING, SAME, DIFFERENT };

static enum outcome load(void)
{
	struct sw_reply reply = { 0 };
	enum outcome outcome = MISSING;

	memset(SW_EXTEND(reply.bytes, HEADER_SIZE), 0, HEADER_SIZE);
	if (sw_load_cached_table(cache, &request, &debug, &reply))
		outcome = reply.bytes.count == original.bytes.count &&
					  !memcmp(reply.bytes.items, original.bytes.items,
						  reply.bytes.count)
				  ? SAME
				  : DIFFERENT;
	free(reply.bytes.items);
	return outcome;
}

static void start_writer(rlim_t room, sighandler_t when_full, int rounds)
{
	const struct rlimit size = { room, room }, none = { 0, 0 };

	if (fork())
		return;
	signal(SIGXFSZ, when_full);
	setrlimit(RLIMIT_CORE, &none);
	setrlimit(RLIMIT_FSIZE, &size);
	while (rounds--)
		sw_store_cached_table(cache, &request, &debug, &original);
	_exit(0);
}

/* Returns how many files there are. */
static int cut_files(off_t size)
{
	DIR *folder = fdopendir(openat(cache, ".", O_RDONLY));
	int count = 0;

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		int fd = openat(cache, entry->d_name, O_WRONLY);

		count += fd >= 0 && !ftruncate(fd, size) && !close(fd);
	}
	if (folder)
		closedir(folder);
	return count;
}

int main(void)
{
	const struct sw_translate_options options = { .symbols = true };
	struct sw_translation table;
	bool whole = true;
	int status;

	cache = sw_open_cache();
	if (cache < 0 || !sw_translate("/proc/self/exe", -1, &options, &table))
		return 1;
	memset(SW_EXTEND(original.bytes, HEADER_SIZE), 0, HEADER_SIZE);
	memcpy(SW_EXTEND(original.bytes, table.size), table.bytes, table.size);

	start_writer(table.size / 2, SIG_IGN, 1);
	wait(NULL);
	check("a full disk leaves no file", load() == MISSING && !cut_files(0));
	start_writer(table.size / 2, SIG_DFL, 1);
	wait(&status);
	check("a writer that dies leaves no entry", WIFSIGNALED(status) && load() == MISSING);

	sw_store_cached_table(cache, &request, &debug, &original);
	for (int i = 0; i < WRITERS; i++)
		start_writer(i ? table.size : table.size / 2, SIG_IGN, ROUNDS);
	while (waitpid(-1, NULL, WNOHANG) >= 0) {
		whole &= load() == SAME;
		usleep(100);
	}
	check("the entry stays whole while writers race", whole && load() == SAME);

	cut_files((off_t)table.size - 8);
	check("an entry that was cut is not used", load() == MISSING);
	sw_store_cached_table(cache, &request, &debug, &original);
	check("and is replaced", load() == SAME);
	debug.stamp[1] = 1;
	check("an entry is not used once a debug file is found", load() == MISSING);
	return 0;
}
