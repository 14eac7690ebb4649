/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/ctf_files.h"

#include "objfile/locate.h"
#include "util/memory.h"
#include "util/message.h"

#include <byteswap.h>
#include <endian.h>
#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* LTTng lists each stream's packets in index/STREAM.idx, big-endian. */
#define INDEX_MAGIC 0xc1f1dcc1U
#define INDEX_SUFFIX ".idx"

struct index_header {
	uint32_t magic, major, minor, entry_size;
};

struct index_entry {
	uint64_t offset, bits;
};

/* Metadata is plain text, or text in packets that start so, in the byte order of the trace. */
#define METADATA_MAGIC 0x75d11d57U

struct __attribute__((packed)) metadata_header {
	uint32_t magic;
	uint8_t uuid[16];
	uint32_t checksum, content_bits, packet_bits;
	uint8_t schemes[3], major, minor;
};

/* In CTF 2 the text is a sequence of JSON records, each behind this byte. */
#define RECORD_SEPARATOR 0x1e

static bool is_ctf_2(const struct metadata_header *header, bool is_packet)
{
	return is_packet ? header->major == 2 : *(const char *)header == RECORD_SEPARATOR;
}

/* libbabeltrace2 2.0 never returns from a packet that is cut short. */
static bool is_metadata_whole(const FTSENT *file, struct sw_ctf_folders *folders)
{
	int fd = sw_open_regular_file(file->fts_path);
	off_t size = file->fts_statp->st_size, offset = 0;
	bool is_whole = true;

	if (fd < 0)
		return !sw_fail("%s: %s", file->fts_path, sw_open_error());
	while (is_whole && offset < size) {
		struct metadata_header header = { 0 };
		bool is_read = pread(fd, &header, sizeof(header), offset) == sizeof(header);
		bool is_swapped = header.magic == bswap_32(METADATA_MAGIC);
		bool is_packet = is_swapped || header.magic == METADATA_MAGIC;
		uint32_t content =
			(is_swapped ? bswap_32(header.content_bits) : header.content_bits) / 8;
		uint32_t packet =
			(is_swapped ? bswap_32(header.packet_bits) : header.packet_bits) / 8;

		folders->has_ctf_2 |= !offset && is_ctf_2(&header, is_packet);
		if (!is_packet && !offset)
			break;
		is_whole = is_read && is_packet && content >= sizeof(header) && packet >= content &&
			   offset + content <= size;
		offset += packet;
	}
	close(fd);
	return is_whole || !sw_fail("%s: the trace is truncated or damaged", file->fts_path);
}

/* The size that the index promises, or 0. */
static uint64_t indexed_size(const FTSENT *index)
{
	int fd = sw_open_regular_file(index->fts_path);
	off_t size = index->fts_statp->st_size, entry_size, count = 0;
	struct index_entry last = { 0 };
	struct index_header header;

	if (fd < 0)
		return 0;
	if (read(fd, &header, sizeof(header)) == sizeof(header) &&
	    be32toh(header.magic) == INDEX_MAGIC && (entry_size = be32toh(header.entry_size)))
		count = (size - (off_t)sizeof(header)) / entry_size;
	if (count > 0 && pread(fd, &last, sizeof(last),
			       (off_t)sizeof(header) + (count - 1) * entry_size) != sizeof(last))
		last = (struct index_entry){ 0 };
	close(fd);
	return be64toh(last.offset) + be64toh(last.bits) / 8;
}

/* libbabeltrace2 takes a stream that is cut between two packets for a whole one. */
static bool is_stream_whole(const FTSENT *index)
{
	const char *suffix = strrchr(index->fts_name, '.');
	uint64_t expected, actual;
	struct stat status;
	char *stream;

	if (!suffix || strcmp(suffix, INDEX_SUFFIX) != 0 || index->fts_level < 2 ||
	    strcmp(index->fts_parent->fts_name, "index") != 0)
		return true;
	stream = sw_asprintf("%.*s%.*s",
			     (int)(index->fts_pathlen - index->fts_namelen - strlen("index/")),
			     index->fts_path, (int)(suffix - index->fts_name), index->fts_name);
	expected = indexed_size(index);
	actual = stat(stream, &status) == 0 ? (uint64_t)status.st_size : 0;
	if (actual < expected)
		sw_fail("%s: the trace is truncated: %" PRIu64 " of %" PRIu64 " bytes are here",
			stream, actual, expected);
	free(stream);
	return actual >= expected;
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
	return strcmp((*left)->fts_name, (*right)->fts_name);
}

bool sw_ctf_find(const char *root, struct sw_ctf_folders *folders)
{
	char *const roots[] = { (char *)root, NULL };
	FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
	bool is_sound = tree || !sw_fail("%s: %s", root, strerror(errno));
	const FTSENT *entry;

	while (is_sound && (entry = fts_read(tree))) {
		if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
		    entry->fts_info == FTS_ERR)
			is_sound = !sw_fail("%s: %s", entry->fts_path, strerror(entry->fts_errno));
		else if (entry->fts_info != FTS_F)
			continue;
		else if (!entry->fts_level)
			is_sound = !sw_fail("%s: not a trace, which is a folder", root);
		else if (strcmp(entry->fts_name, "metadata") != 0)
			is_sound = is_stream_whole(entry);
		else if (!is_metadata_whole(entry, folders))
			is_sound = false;
		else
			*SW_PUSH(*folders) = sw_asprintf(
				"%.*s", entry->fts_pathlen - entry->fts_namelen, entry->fts_path);
	}
	if (tree)
		fts_close(tree);
	if (is_sound && !folders->count)
		is_sound =
			!sw_fail("%s: not a trace: there is no metadata file in or below it", root);
	return is_sound;
}

void sw_ctf_folders_deinit(struct sw_ctf_folders *folders)
{
	while (folders->count)
		free(folders->items[--folders->count]);
	free(folders->items);
}
