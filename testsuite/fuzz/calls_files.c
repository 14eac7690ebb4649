/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The input is the size of a stream, the size of its index, the index and the metadata. */
#include "calls.h"

#include "calls/report/ctf_files.h"

#include <string.h>
#include <unistd.h>

#define TRACE "files/tmp/trace"
#define PACKET_MAGIC "\x57\x1d\xd1\x75"
#define PACKET_HEADER_SIZE 37

static bool is_accepted(off_t stream_size)
{
	struct sw_ctf_folders folders = { 0 };
	bool is_found;

	assert(!truncate(TRACE "/stream", stream_size));
	is_found = sw_ctf_find(TRACE, &folders);
	assert(!is_found || (folders.count == 1 && !strcmp(folders.items[0], TRACE "/")));
	sw_ctf_folders_deinit(&folders);
	return is_found;
}

void check_trace_files(struct input input)
{
	off_t stream_size = (off_t)take_number(&input, 2);
	struct input index = take_bytes(&input, take_number(&input, 1));

	write_input(TRACE "/stream", (struct input){ index.bytes, 0 });
	write_input(TRACE "/index/stream.idx", index);
	write_input(TRACE "/metadata", input);
	drop(index);
	if (!is_accepted(stream_size))
		return;
	/* A stream may run ahead of its index, but metadata may not end within a header. */
	assert(is_accepted(stream_size + 1));
	if (input.size < strlen(PACKET_MAGIC) ||
	    memcmp(input.bytes, PACKET_MAGIC, strlen(PACKET_MAGIC)) != 0)
		return;
	assert(!truncate(TRACE "/metadata", PACKET_HEADER_SIZE - 1));
	assert(!is_accepted(stream_size));
}
