/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/data.h"

#include "profile/sources/perf/data_header.h"
#include "util/message.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define FIRST_OWN_RECORD 64 /* the types below are the kernel's */
/* Of records that wait for their turn. It matters only if perf has marked no rounds. */
#define MAX_QUEUED_BYTES (256U << 20)
/* A record's size has 16 bits, so this always holds a whole one. */
#define UNPACKED_ROOM (1U << 17)

enum {
	RECORD_TRACING_DATA = 66,
	RECORD_END_OF_ROUND = 68,
	RECORD_AUX_DATA = 71,
	RECORD_COMPRESSED = 81,
	RECORD_SIZED_COMPRESSED = 83
};

struct reader {
	FILE *in;
	struct sw_perf_data data;
	struct sw_record_queue queue, due;
	uint64_t latest, latest_of_last_round;
	ZSTD_DStream *zstd;
	ZSTD_outBuffer unpacked; /* starts with the part of a record that has come so far */
	const char *fault;	 /* why the reading has stopped early, or null */
};

static void consume_up_to(struct reader *reader, uint64_t time)
{
	sw_take_due_records(&reader->queue, time, &reader->due);
	sw_consume_records(reader->data.consumer, &reader->due);
}

/*
 * In a round, perf empties each CPU's ring once. So nothing from before the last round is still to
 * come.
 */
static void end_round(struct reader *reader)
{
	consume_up_to(reader, reader->latest_of_last_round);
	reader->latest_of_last_round = reader->latest;
}

/* Takes it over. */
static void take_record(struct reader *reader, struct perf_event_header *bytes)
{
	const struct sw_perf_event *event =
		bytes->type < FIRST_OWN_RECORD ? sw_event_of_record(&reader->data, bytes) : NULL;
	struct sw_perf_record record;

	if (event) {
		sw_parse_perf_record(bytes, &event->attributes, &record);
		sw_queue_record(&reader->queue, bytes, event, record.time);
		reader->latest = record.time > reader->latest ? record.time : reader->latest;
		if (reader->queue.size > MAX_QUEUED_BYTES)
			end_round(reader);
		return;
	}
	if (bytes->type == RECORD_END_OF_ROUND)
		end_round(reader);
	else if (bytes->type < FIRST_OWN_RECORD || !sw_take_perf_description(&reader->data, bytes))
		reader->data.consumer->damaged_records++;
	free(bytes);
}

static void take_unpacked_records(struct reader *reader)
{
	char *const start = reader->unpacked.dst;
	struct perf_event_header header;
	size_t used = 0;

	for (; reader->unpacked.pos - used >= sizeof(header); used += header.size) {
		memcpy(&header, start + used, sizeof(header));
		if (header.size < sizeof(header))
			reader->fault = "a compressed record is damaged";
		if (reader->fault || header.size > reader->unpacked.pos - used)
			break;
		take_record(reader, sw_duplicate(start + used, header.size));
	}
	reader->unpacked.pos -= used;
	memmove(start, start + used, reader->unpacked.pos);
}

/* All compressed records together are one stream, and a record in it may straddle two of them. */
static void unpack(struct reader *reader, const struct perf_event_header *record)
{
	struct sw_cursor body = sw_cursor_at(record, record->size, sizeof(*record));
	ZSTD_inBuffer packed;
	bool was_full = true;

	if (record->type == RECORD_SIZED_COMPRESSED)
		body = sw_cursor_take(&body, sw_cursor_u64(&body));
	packed = (ZSTD_inBuffer){ body.next, sw_cursor_left(&body), 0 };
	if (!reader->zstd) {
		reader->zstd = ZSTD_createDStream();
		reader->unpacked = (ZSTD_outBuffer){ sw_malloc(UNPACKED_ROOM), UNPACKED_ROOM, 0 };
	}
	while (!reader->fault && (was_full || packed.pos < packed.size)) {
		if (body.failed || !reader->zstd ||
		    ZSTD_isError(ZSTD_decompressStream(reader->zstd, &reader->unpacked, &packed)))
			reader->fault = "a compressed record is damaged";
		was_full = reader->unpacked.pos == reader->unpacked.size;
		take_unpacked_records(reader);
	}
}

static bool read_bytes(struct reader *reader, void *bytes, size_t size)
{
	if (size > reader->data.records_size)
		reader->fault = "a record is damaged";
	else if (fread(bytes, 1, size, reader->in) != size)
		reader->fault = ferror(reader->in) ? strerror(errno) : "it is cut short";
	else if (reader->data.records_size != UINT64_MAX)
		reader->data.records_size -= size;
	return !reader->fault;
}

/* These two are followed by data that their size leaves out. */
static void skip_payload(struct reader *reader, const struct perf_event_header *record)
{
	struct sw_cursor body = sw_cursor_at(record, record->size, sizeof(*record));
	uint64_t left =
		record->type == RECORD_AUX_DATA ? sw_cursor_u64(&body) : sw_cursor_u32(&body);
	char bytes[4096];

	for (size_t size; left && !reader->fault; left -= size) {
		size = left < sizeof(bytes) ? (size_t)left : sizeof(bytes);
		read_bytes(reader, bytes, size);
	}
}

static bool has_more(struct reader *reader)
{
	if (reader->fault || reader->data.records_size != UINT64_MAX)
		return !reader->fault && reader->data.records_size;
	return ungetc(getc(reader->in), reader->in) != EOF || ferror(reader->in);
}

static void read_records(struct reader *reader)
{
	struct perf_event_header header, *record;

	while (has_more(reader) && read_bytes(reader, &header, sizeof(header))) {
		if (header.size < sizeof(header)) {
			reader->fault = "a record is damaged";
			break;
		}
		record = sw_malloc(header.size);
		*record = header;
		if (!read_bytes(reader, record + 1, header.size - sizeof(header))) {
			free(record);
			break;
		}
		if (header.type == RECORD_COMPRESSED || header.type == RECORD_SIZED_COMPRESSED)
			unpack(reader, record);
		else if (header.type == RECORD_TRACING_DATA || header.type == RECORD_AUX_DATA)
			skip_payload(reader, record);
		take_record(reader, record);
	}
	consume_up_to(reader, UINT64_MAX);
	if (!reader->fault && reader->unpacked.pos)
		reader->fault = "it is cut short";
	if (!reader->fault && reader->data.is_unfinished)
		reader->fault = "perf did not finish it, so it lacks its build-ids";
}

static enum sw_reading judge(const struct reader *reader, const char *name)
{
	const struct sw_perf_consumer *consumer = reader->data.consumer;

	if (!reader->data.sampled) {
		sw_fail("%s: %s", name,
			reader->fault ? reader->fault : "it has no event that takes samples");
		return SW_READ_NOTHING;
	}
	if (consumer->ignored_samples)
		sw_warn("%s: only its first event is shown; %" PRIu64
			" samples of others are left out",
			name, consumer->ignored_samples);
	if (!sw_perf_register_mask(consumer->machine))
		sw_warn("%s: it is from an unsupported CPU, whose stacks cannot be walked", name);
	if (consumer->damaged_records)
		sw_fail("%s: %" PRIu64 " records are damaged; the profile has the rest", name,
			consumer->damaged_records);
	if (reader->fault)
		sw_fail("%s: %s; the profile has the samples that are there", name, reader->fault);
	return reader->fault || consumer->damaged_records ? SW_READ_IN_PART : SW_READ_WHOLE;
}

bool sw_starts_as_perf_data(FILE *in)
{
	unsigned char start[sizeof(SW_PERF_MAGIC)] = "";

	for (size_t size = fread(start, 1, sizeof(start) - 1, in); size--;)
		ungetc(start[size], in);
	return !strcmp((char *)start, SW_PERF_MAGIC) ||
	       !strcmp((char *)start, SW_SWAPPED_PERF_MAGIC);
}

enum sw_reading sw_read_perf_data(FILE *in, const char *name, const char *sysroot,
				  struct sw_recording *recording)
{
	struct reader reader = { .in = in,
				 .data.consumer =
					 sw_perf_consumer_create(recording, false, sysroot) };
	enum sw_reading reading;

	reader.fault = sw_read_perf_header(&reader.data, in);
	if (reader.fault) {
		reader.fault = ferror(in) ? strerror(errno) : reader.fault;
		reader.data.sampled = NULL;
	} else {
		read_records(&reader);
	}
	reading = judge(&reader, name);
	if (!recording->profile.period)
		recording->profile.measure = "samples";
	sw_perf_consumer_destroy(reader.data.consumer);
	sw_perf_data_deinit(&reader.data);
	ZSTD_freeDStream(reader.zstd);
	free(reader.unpacked.dst);
	free(reader.queue.items);
	free(reader.due.items);
	return reading;
}
