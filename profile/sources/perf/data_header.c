/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/data_header.h"

#include "objfile/debug_file.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define PIPE_HEADER_SIZE 16
#define MAX_SECTION_SIZE (64U << 20)
#define MAX_EVENTS 4096
#define MAX_BUILD_ID 20
#define MISC_HAS_ID_SIZE (1U << 15)

enum { RECORD_ATTRIBUTES = 64, RECORD_BUILD_ID = 67, RECORD_FEATURE = 80 };
enum { FEATURE_BUILD_ID = 2, FEATURE_RELEASE = 4, FEATURE_ARCH = 6, FEATURE_FOLDER = 24 };

struct section {
	uint64_t offset, size;
};

/* It follows the magic number and its own size. */
struct file_header {
	uint64_t attributes_size;
	struct section attributes, records, unused;
	uint64_t features[4];
};

void sw_perf_data_deinit(struct sw_perf_data *data)
{
	for (size_t i = 0; i < data->events.count; i++)
		free(data->events.items[i]);
	free(data->events.items);
	free(data->events_by_id.items);
	sw_interner_deinit(&data->ids);
}

static bool is_software(const struct perf_event_attr *attributes, uint64_t config)
{
	return attributes->type == PERF_TYPE_SOFTWARE && attributes->config == config;
}

/* A CPU with two kinds of core has the event twice, with the kind in the upper half. */
static bool counts_the_same(const struct perf_event_attr *one, const struct perf_event_attr *other)
{
	return one->type == other->type &&
	       (one->type == PERF_TYPE_HARDWARE ? (uint32_t)one->config == (uint32_t)other->config
						: one->config == other->config);
}

static uint64_t nanoseconds_a_sample(const struct perf_event_attr *attributes)
{
	if (attributes->freq)
		return SW_NANOSECONDS_A_SECOND / attributes->sample_freq;
	return (is_software(attributes, PERF_COUNT_SW_CPU_CLOCK) ||
		is_software(attributes, PERF_COUNT_SW_TASK_CLOCK)) &&
			       attributes->sample_period <= UINT32_MAX
		       ? attributes->sample_period
		       : 0;
}

static void add_event(struct sw_perf_data *data, struct sw_cursor attributes, struct sw_cursor ids)
{
	struct sw_perf_event *event = sw_calloc(1, sizeof(*event));
	const size_t size = sw_cursor_left(&attributes);

	memcpy(&event->attributes, attributes.next,
	       size < sizeof(event->attributes) ? size : sizeof(event->attributes));
	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
	*SW_PUSH(data->events) = event;
	if (!data->sampled && event->attributes.sample_period &&
	    !is_software(&event->attributes, PERF_COUNT_SW_DUMMY)) {
		data->sampled = event;
		data->consumer->recording->profile.period =
			nanoseconds_a_sample(&event->attributes);
	}
	if (data->sampled && counts_the_same(&data->sampled->attributes, &event->attributes))
		event->role = SW_EVENT_ON_CPU;
	while (sw_cursor_left(&ids)) {
		const uint64_t id = sw_cursor_u64(&ids);

		if (sw_intern(&data->ids, &id, sizeof(id)) == data->events_by_id.count)
			/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
			*SW_PUSH(data->events_by_id) = event;
	}
}

/* All events have the id in the same place, so any one's attributes will do to find it. */
const struct sw_perf_event *sw_event_of_record(const struct sw_perf_data *data,
					       const struct perf_event_header *record)
{
	const struct sw_perf_event *first = data->events.count ? data->events.items[0] : NULL;
	struct sw_perf_record fields;
	uint32_t number;

	if (data->events.count < 2)
		return first;
	sw_parse_perf_record(record, &first->attributes, &fields);
	if ((first->attributes.sample_type & PERF_SAMPLE_IDENTIFIER) &&
	    record->size > sizeof(*record))
		memcpy(&fields.id,
		       record->type == PERF_RECORD_SAMPLE
			       ? (const char *)(record + 1)
			       : (const char *)record + record->size - sizeof(fields.id),
		       record->size >= sizeof(*record) + sizeof(fields.id) ? sizeof(fields.id) : 0);
	return sw_interner_find(&data->ids, &fields.id, sizeof(fields.id), &number)
		       ? data->events_by_id.items[number]
		       : first;
}

/* The text is padded with NULs. Empty if it is damaged. */
static const char *text_in(struct sw_cursor cursor)
{
	return sw_cursor_left(&cursor) && memchr(cursor.next, 0, sw_cursor_left(&cursor))
		       ? (const char *)cursor.next
		       : "";
}

static void take_build_id(struct sw_perf_data *data, unsigned misc, struct sw_cursor body)
{
	static const char padding[4];
	const sw_u8 *id = (sw_cursor_u32(&body), sw_cursor_take(&body, MAX_BUILD_ID).next);
	size_t size = (sw_u8)sw_cursor_u32(&body);
	char *hex;

	if (body.failed)
		return;
	/* Before it had a size, a shorter id was padded. */
	if (!(misc & MISC_HAS_ID_SIZE))
		for (size = MAX_BUILD_ID;
		     size && !memcmp(id + size - sizeof(padding), padding, sizeof(padding));)
			size -= sizeof(padding);
	if (!size || size > MAX_BUILD_ID)
		return;
	hex = sw_hex(id, size);
	sw_note_build_id(data->consumer, text_in(body), hex);
	free(hex);
}

static unsigned machine_named(const char *name)
{
	if (!strcmp(name, "x86_64"))
		return EM_X86_64;
	if (*name == 'i' && strlen(name) == strlen("i686") && !strcmp(name + 2, "86"))
		return EM_386;
	if (!strcmp(name, "aarch64") || !strcmp(name, "arm64"))
		return EM_AARCH64;
	return strncmp(name, "arm", strlen("arm")) ? EM_NONE : EM_ARM;
}

static void take_feature(struct sw_perf_data *data, uint64_t feature, struct sw_cursor cursor)
{
	struct sw_recording *recording = data->consumer->recording;

	if (feature == FEATURE_ARCH)
		data->consumer->machine =
			machine_named(text_in(sw_cursor_take(&cursor, sw_cursor_u32(&cursor))));
	if (feature == FEATURE_RELEASE)
		recording->namer.kernel_release = sw_recorded_text(
			recording, text_in(sw_cursor_take(&cursor, sw_cursor_u32(&cursor))));
	while (feature == FEATURE_BUILD_ID && sw_cursor_left(&cursor)) {
		const unsigned misc = (sw_cursor_u32(&cursor), sw_cursor_u16(&cursor));
		const uint64_t size = sw_cursor_u16(&cursor);

		take_build_id(data, misc,
			      sw_cursor_take(&cursor, size - sizeof(struct perf_event_header)));
	}
}

bool sw_take_perf_description(struct sw_perf_data *data, const struct perf_event_header *record)
{
	struct sw_cursor body = sw_cursor_at(record, record->size, sizeof(*record)), ahead = body;
	struct sw_cursor attributes;
	uint64_t feature;

	if (record->type == RECORD_BUILD_ID) {
		take_build_id(data, record->misc, body);
	} else if (record->type == RECORD_FEATURE) {
		feature = sw_cursor_u64(&body);
		take_feature(data, feature, body);
	} else if (record->type == RECORD_ATTRIBUTES) {
		/* Their second member is their size. */
		attributes = sw_cursor_take(&body, sw_cursor_u64(&ahead) >> 32);
		if (body.failed || data->events.count == MAX_EVENTS)
			return false;
		add_event(data, attributes, body);
	}
	return true;
}

/* The cursor has failed if the file lacks the section. `bytes` is to be freed. */
static struct sw_cursor read_section(FILE *in, struct section section, void **bytes)
{
	const bool is_sane = section.size <= MAX_SECTION_SIZE && section.offset <= INT64_MAX;
	struct sw_cursor cursor;

	*bytes = sw_malloc(is_sane ? (size_t)section.size : 0);
	cursor = sw_cursor_over(*bytes, is_sane ? (size_t)section.size : 0);
	if (!is_sane || fseeko(in, (off_t)section.offset, SEEK_SET) ||
	    fread(*bytes, 1, (size_t)section.size, in) != section.size)
		sw_cursor_fail(&cursor);
	return cursor;
}

static struct section take_section(struct sw_cursor *cursor)
{
	const uint64_t offset = sw_cursor_u64(cursor);

	return (struct section){ offset, sw_cursor_u64(cursor) };
}

/* Each entry is the attributes, and then where the event's ids are. */
static bool read_events(struct sw_perf_data *data, FILE *in, const struct file_header *header)
{
	void *entries, *ids;
	struct sw_cursor cursor = read_section(in, header->attributes, &entries);

	while (sw_cursor_left(&cursor) && data->events.count < MAX_EVENTS) {
		const struct sw_cursor attributes =
			sw_cursor_take(&cursor, header->attributes_size - sizeof(struct section));
		const struct section listed = take_section(&cursor);

		if (cursor.failed)
			break;
		add_event(data, attributes, read_section(in, listed, &ids));
		free(ids);
	}
	free(entries);
	return !cursor.failed && data->events.count;
}

/* After the records comes the place of each feature that the header has a bit for. */
static void read_features(struct sw_perf_data *data, FILE *in, const struct file_header *header)
{
	const struct section list = { header->records.offset + header->records.size,
				      (uint64_t)__builtin_popcountll(*header->features) *
					      sizeof(list) };
	void *places, *bytes;
	struct sw_cursor cursor = read_section(in, list, &places), contents;

	data->is_unfinished |= cursor.failed;
	for (unsigned feature = 0; !cursor.failed && feature <= FEATURE_ARCH; feature++) {
		if (!(*header->features >> feature & 1))
			continue;
		contents = read_section(in, take_section(&cursor), &bytes);
		data->is_unfinished |= contents.failed;
		if (!contents.failed)
			take_feature(data, feature, contents);
		free(bytes);
	}
	free(places);
}

const char *sw_read_perf_header(struct sw_perf_data *data, FILE *in)
{
	struct {
		char magic[sizeof(SW_PERF_MAGIC) - 1];
		uint64_t size;
	} start = { 0 };
	const size_t got = fread(&start, 1, sizeof(start), in);
	struct file_header header;

	data->records_size = UINT64_MAX;
	if (!got)
		return "it is empty";
	if (!memcmp(start.magic, SW_SWAPPED_PERF_MAGIC, sizeof(start.magic)))
		return "it is from a big-endian machine";
	if (memcmp(start.magic, SW_PERF_MAGIC, sizeof(start.magic)) != 0)
		return "it is not a perf.data file";
	if (start.size == PIPE_HEADER_SIZE)
		return NULL;
	if (fread(&header, sizeof(header), 1, in) != 1)
		return "it is cut short within its header";
	if (fseeko(in, 0, SEEK_CUR))
		return "only what 'perf record -o -' writes can be read from a pipe; name the file instead";
	if (*header.features >> FEATURE_FOLDER & 1)
		return "it is part of a folder from 'perf record --threads', which is not supported";
	if (!read_events(data, in, &header) || header.records.offset > INT64_MAX)
		return "its list of events is cut short or damaged";
	data->is_unfinished = !header.records.size;
	if (header.records.size) {
		data->records_size = header.records.size;
		read_features(data, in, &header);
	}
	return fseeko(in, (off_t)header.records.offset, SEEK_SET) ? "its header is damaged" : NULL;
}
