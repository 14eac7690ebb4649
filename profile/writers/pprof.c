/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* pprof's profile.proto, gzipped. Its ids are our numbers plus 1, since 0 means none. */
#include "profile/writers/writers.h"

#include "util/memory.h"
#include "util/message.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { VARINT = 0, LENGTH_DELIMITED = 2 };

enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUMBER };
enum {
	MAPPING_ID = 1,
	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYMBOL, FUNCTION_FILE };

struct message {
	unsigned char *items;
	size_t count, capacity;
};

struct function {
	uint32_t name;
	uint32_t symbol;
	uint32_t file;
};

struct mapping {
	uint64_t limit;
	bool has_lines;
};

struct encoder {
	const struct sw_profile *profile;
	struct message top;
	struct sw_interner strings;
	struct sw_interner functions;
	struct mapping *mappings;
};

static void put_varint(struct message *message, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*SW_PUSH(*message) = (unsigned char)(value | 0x80);
	*SW_PUSH(*message) = (unsigned char)value;
}

static void put_number(struct message *message, unsigned field, uint64_t value)
{
	if (!value)
		return;
	put_varint(message, field << 3 | VARINT);
	put_varint(message, value);
}

static void put_bytes(struct message *message, unsigned field, const void *bytes, size_t size)
{
	put_varint(message, field << 3 | LENGTH_DELIMITED);
	put_varint(message, size);
	if (size)
		memcpy(SW_EXTEND(*message, size), bytes, size);
}

/* Uses the inner message up. */
static void put_message(struct message *message, unsigned field, struct message *inner)
{
	put_bytes(message, field, inner->items, inner->count);
	free(inner->items);
	*inner = (struct message){ 0 };
}

static uint32_t string_of(struct encoder *encoder, uint32_t text)
{
	return sw_intern_text(&encoder->strings, sw_profile_text(encoder->profile, text));
}

static void put_value_type(struct encoder *encoder, unsigned field, const char *type,
			   const char *unit)
{
	struct message message = { 0 };

	put_number(&message, VALUE_TYPE, sw_intern_text(&encoder->strings, type));
	put_number(&message, VALUE_UNIT, sw_intern_text(&encoder->strings, unit));
	put_message(&encoder->top, field, &message);
}

static void put_label(struct encoder *encoder, struct message *sample, const char *key,
		      unsigned field, uint64_t value)
{
	struct message label = { 0 };

	put_number(&label, LABEL_KEY, sw_intern_text(&encoder->strings, key));
	put_number(&label, field, value);
	put_message(sample, SAMPLE_LABEL, &label);
}

static void put_sample(struct encoder *encoder, const struct sw_profile_sample *sample)
{
	const struct sw_profile *profile = encoder->profile;
	struct message message = { 0 }, list = { 0 };

	for (const struct sw_stack *at = sw_stack_at(&profile->stacks, sample->stack); at;
	     at = at->caller)
		put_varint(&list, at->frame + 1);
	put_message(&message, SAMPLE_LOCATIONS, &list);
	put_varint(&list, sample->count);
	put_varint(&list, sample->weight * profile->period);
	put_message(&message, SAMPLE_VALUES, &list);
	put_label(encoder, &message, "comm", LABEL_STRING, string_of(encoder, sample->process));
	put_label(encoder, &message, "pid", LABEL_NUMBER, sample->pid);
	if (sample->tid) {
		put_label(encoder, &message, "thread", LABEL_STRING,
			  string_of(encoder, sample->thread));
		put_label(encoder, &message, "tid", LABEL_NUMBER, sample->tid);
	}
	put_message(&encoder->top, PROFILE_SAMPLE, &message);
}

/* pprof has no flag for a guess, and the name is what every viewer shows. */
static uint64_t function_id(struct encoder *encoder, const struct sw_profile_frame *frame,
			    bool inexact)
{
	char *name = sw_asprintf("%s%s", sw_profile_text(encoder->profile, frame->function),
				 inexact ? SW_INEXACT_SUFFIX : "");
	struct function function = { .name = sw_intern_text(&encoder->strings, name) };

	free(name);
	/* A viewer that demangles afresh would lose the mark. */
	function.symbol = inexact ? 0 : string_of(encoder, frame->symbol);
	function.file = string_of(encoder, frame->file);
	return sw_intern(&encoder->functions, &function, sizeof(function)) + 1ULL;
}

static void put_location(struct encoder *encoder, uint32_t number)
{
	const struct sw_profile_location *location = sw_profile_location(encoder->profile, number);
	struct mapping *mapping = &encoder->mappings[location->object];
	struct message message = { 0 }, line = { 0 };

	put_number(&message, LOCATION_ID, number + 1ULL);
	put_number(&message, LOCATION_MAPPING, location->object + 1ULL);
	put_number(&message, LOCATION_ADDRESS, location->offset);
	for (unsigned i = 0; i < location->frame_count; i++) {
		const struct sw_profile_frame *frame = &location->frames[i];

		put_number(&line, LINE_FUNCTION, function_id(encoder, frame, location->inexact));
		put_number(&line, LINE_NUMBER, frame->line);
		put_message(&message, LOCATION_LINE, &line);
		mapping->has_lines |= frame->line != 0;
	}
	put_message(&encoder->top, PROFILE_LOCATION, &message);
	if (mapping->limit <= location->offset)
		mapping->limit = location->offset + 1;
}

/* Each object is mapped whole at address 0, so that addresses are offsets in the file. */
static void put_mapping(struct encoder *encoder, uint32_t number)
{
	const struct sw_profile_object *object = sw_profile_object(encoder->profile, number);
	const struct mapping *mapping = &encoder->mappings[number];
	struct message message = { 0 };

	put_number(&message, MAPPING_ID, number + 1ULL);
	put_number(&message, MAPPING_LIMIT, mapping->limit);
	put_number(&message, MAPPING_FILE, string_of(encoder, object->path));
	put_number(&message, MAPPING_BUILD_ID, string_of(encoder, object->build_id));
	put_number(&message, MAPPING_HAS_FUNCTIONS, true);
	put_number(&message, MAPPING_HAS_FILES, mapping->has_lines);
	put_number(&message, MAPPING_HAS_LINES, mapping->has_lines);
	put_number(&message, MAPPING_HAS_INLINES, mapping->has_lines);
	put_message(&encoder->top, PROFILE_MAPPING, &message);
}

static void put_function(struct encoder *encoder, uint32_t number)
{
	const struct function *function = sw_interned(&encoder->functions, number);
	struct message message = { 0 };

	put_number(&message, FUNCTION_ID, number + 1ULL);
	put_number(&message, FUNCTION_NAME, function->name);
	put_number(&message, FUNCTION_SYMBOL, function->symbol);
	put_number(&message, FUNCTION_FILE, function->file);
	put_message(&encoder->top, PROFILE_FUNCTION, &message);
}

static void write_gzip(const struct message *message, FILE *out)
{
	enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8, PIECE = 1 << 16 };
	z_stream stream = { .next_in = message->items };
	unsigned char piece[PIECE];
	int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
				  MEMORY_LEVEL, Z_DEFAULT_STRATEGY);

	if (status != Z_OK)
		exit(sw_fail("zlib: %s", zError(status)));
	while (status == Z_OK) {
		size_t rest = message->count - stream.total_in;

		stream.avail_in = rest > PIECE ? PIECE : (uInt)rest;
		stream.next_out = piece;
		stream.avail_out = PIECE;
		status = deflate(&stream, rest > PIECE ? Z_NO_FLUSH : Z_FINISH);
		fwrite(piece, 1, PIECE - stream.avail_out, out);
	}
	deflateEnd(&stream);
}

void sw_write_pprof(const struct sw_profile *profile, FILE *out)
{
	struct encoder encoder = { .profile = profile };

	encoder.mappings = sw_calloc(profile->objects.count, sizeof(*encoder.mappings));
	sw_intern_text(&encoder.strings, "");
	put_value_type(&encoder, PROFILE_SAMPLE_TYPE, profile->counted, "count");
	put_value_type(&encoder, PROFILE_SAMPLE_TYPE, profile->measure, "nanoseconds");
	put_value_type(&encoder, PROFILE_PERIOD_TYPE, profile->measure, "nanoseconds");
	put_number(&encoder.top, PROFILE_PERIOD, profile->period);
	for (size_t i = 0; i < profile->samples.count; i++)
		put_sample(&encoder, &profile->samples.items[i]);
	for (uint32_t i = 0; i < profile->locations.count; i++)
		put_location(&encoder, i);
	for (uint32_t i = 0; i < profile->objects.count; i++)
		put_mapping(&encoder, i);
	for (uint32_t i = 0; i < encoder.functions.count; i++)
		put_function(&encoder, i);
	for (uint32_t i = 0; i < encoder.strings.count; i++)
		put_bytes(&encoder.top, PROFILE_STRING, encoder.strings.items[i].bytes,
			  encoder.strings.items[i].size);
	write_gzip(&encoder.top, out);
	sw_interner_deinit(&encoder.strings);
	sw_interner_deinit(&encoder.functions);
	free(encoder.mappings);
	free(encoder.top.items);
}
