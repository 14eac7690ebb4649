/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Between a script's module and its table helper, over /proc/stapwind_MODULE. Each read waits for
 * one request, and gives end of file when the script ends; each write is one whole reply.
 */
#ifndef SW_LATE_PROTOCOL_H
#define SW_LATE_PROTOCOL_H

#include "../unwind/table/table.h"

#define SW_PROTOCOL_VERSION (2 << 16 | SW_TABLE_VERSION)

enum sw_request_flag {
	SW_REQUEST_LINES = 1,
	/* The kernel, not a user's FUSE server, vouches that `stamp` changes when the file does. */
	SW_REQUEST_CACHEABLE = 2
};

struct sw_table_request {
	sw_u32 version;
	sw_u32 file;
	sw_s32 descriptor; /* read-only, opened in the helper by the read, which must close it */
	sw_u32 flags;
	sw_u64 stamp[6]; /* device, inode, its generation, size, and change time in s and ns */
	sw_u32 id_size;
	sw_u8 id[SW_MAX_ID_SIZE]; /* the build-id that the file claims */
	char path[260];
};

/* The table follows, unless there is an error. */
struct sw_table_reply {
	sw_u32 version;
	sw_u32 file;
	char error[120];
	char skipped_debug_file[256]; /* its path and why, if no debug file could be used */
};

#endif
