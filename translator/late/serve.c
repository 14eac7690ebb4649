/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/late/serve.h"

#include "translator/late/cache.h"
#include "util/cache.h"
#include "util/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool answer(int channel, int cache, const struct sw_table_request *request)
{
	struct sw_table_reply header = { .version = SW_PROTOCOL_VERSION, .file = request->file };
	struct sw_reply reply = { 0 };
	struct sw_debug_finding debug;
	bool sent;

	if (!sw_find_requested_debug_file(request, &debug))
		cache = -1;
	memcpy(header.skipped_debug_file, debug.skipped, sizeof(debug.skipped));
	memcpy(SW_EXTEND(reply.bytes, sizeof(header)), &header, sizeof(header));
	if (!sw_load_cached_table(cache, request, &debug, &reply)) {
		sw_parse_requested_file(request, &reply);
		sw_store_cached_table(cache, request, &debug, &reply);
	}
	sent = write(channel, reply.bytes.items, reply.bytes.count) == (ssize_t)reply.bytes.count;
	free(reply.bytes.items);
	return sent;
}

int sw_serve_tables(const char *path, int channel)
{
	int cache = sw_open_cache();
	struct sw_table_request request;
	ssize_t size;

	while ((size = read(channel, &request, sizeof(request))) > 0) {
		if (size != sizeof(request) || request.version != SW_PROTOCOL_VERSION)
			return sw_fail("%s: not a script of this version of Stapwind", path);
		request.path[sizeof(request.path) - 1] = '\0';
		if (!answer(channel, cache, &request))
			return sw_fail("%s: %s", path, strerror(errno));
		close(request.descriptor);
	}
	return size ? sw_fail("%s: %s", path, strerror(errno)) : SW_EXIT_OK;
}
