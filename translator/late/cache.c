/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/late/cache.h"
#include "objfile/debug_file.h"
#include "util/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER_SIZE sizeof(struct sw_table_reply)

static long changed_at(const char *path)
{
	struct stat status;

	return stat(path, &status) ? 0 : (long)status.st_ctime;
}

/* A table also depends on this program, and on the debug file that is found, if any. */
static char *entry_path(int cache, const struct sw_table_request *request,
			const struct sw_debug_finding *debug)
{
	const sw_u64 *stamp = request->stamp, *other = debug->stamp;
	size_t id_size = request->id_size < SW_MAX_ID_SIZE ? request->id_size : SW_MAX_ID_SIZE;
	char *id = id_size ? sw_hex(request->id, id_size) : sw_asprintf("none");
	char *path = sw_asprintf(
		"/proc/self/fd/%d/%.40s-%llx-%llx-%llx-%llx-%llx.%llx-%x-%llx-%llx-%llx-%llx.%llx-%lx",
		cache, id, stamp[0], stamp[1], stamp[2], stamp[3], stamp[4], stamp[5],
		request->flags, other[0], other[1], other[2], other[3], other[4],
		changed_at("/proc/self/exe"));

	free(id);
	return path;
}

static bool is_cacheable(int cache, const struct sw_table_request *request)
{
	return cache >= 0 && (request->flags & SW_REQUEST_CACHEABLE);
}

static bool holds_sound_table(const struct sw_reply *reply)
{
	struct sw_table table;

	return !sw_table_init(&table, reply->bytes.items + HEADER_SIZE,
			      reply->bytes.count - HEADER_SIZE);
}

bool sw_load_cached_table(int cache, const struct sw_table_request *request,
			  const struct sw_debug_finding *debug, struct sw_reply *reply)
{
	bool loaded;
	char *path;
	int entry;

	if (!is_cacheable(cache, request))
		return false;
	path = entry_path(cache, request, debug);
	entry = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	free(path);
	if (entry < 0)
		return false;
	loaded = sw_reply_append(reply, entry) && holds_sound_table(reply);
	if (loaded)
		futimens(entry, NULL);
	else
		reply->bytes.count = HEADER_SIZE;
	close(entry);
	return loaded;
}

void sw_store_cached_table(int cache, const struct sw_table_request *request,
			   const struct sw_debug_finding *debug, const struct sw_reply *reply)
{
	struct sw_output output;
	char *path;

	if (!is_cacheable(cache, request) || !holds_sound_table(reply))
		return;
	path = entry_path(cache, request, debug);
	if (sw_output_open(&output, path)) {
		fwrite(reply->bytes.items + HEADER_SIZE, 1, reply->bytes.count - HEADER_SIZE,
		       output.stream);
		sw_output_commit(&output);
	}
	free(path);
}
