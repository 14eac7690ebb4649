/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* pprof's profile.proto, gzipped. Its ids are our numbers plus 1, since 0 means none. */
#include "profile/writers/writers.h"

#include "profile/pprof.h"
#include "util/memory.h"
#include "util/message.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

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
	uint64_t weight; /* of the samples whose stacks have it */
	size_t last_sample;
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

/* False if they are only the counts again. */
static bool has_weights(const struct sw_profile *profile)
{
	return profile->period || strcmp(profile->measure, profile->counted) != 0;
}

static void put_types(struct encoder *encoder)
{
	const struct sw_profile *profile = encoder->profile;
	const char *measure = strcmp(profile->measure, "off-cpu") ? profile->measure : OFF_CPU_TYPE;
	const char *unit = profile->period ? "nanoseconds" : profile->unit;

	put_value_type(encoder, PROFILE_SAMPLE_TYPE, profile->counted, "count");
	if (has_weights(profile))
		put_value_type(encoder, PROFILE_SAMPLE_TYPE, measure, unit);
	put_value_type(encoder, PROFILE_PERIOD_TYPE, measure, unit);
	put_number(&encoder->top, PROFILE_PERIOD, profile->period ? profile->period : 1);
}

static void put_label(struct encoder *encoder, struct message *sample, const char *key,
		      unsigned field, uint64_t value)
{
	struct message label = { 0 };

	put_number(&label, LABEL_KEY, sw_intern_text(&encoder->strings, key));
	put_number(&label, field, value);
	put_message(sample, SAMPLE_LABEL, &label);
}

static void put_owner(struct encoder *encoder, struct message *message,
		      const struct sw_profile_sample *sample)
{
	put_label(encoder, message, "comm", LABEL_STRING, string_of(encoder, sample->thread));
	if (sample->process != sample->thread)
		put_label(encoder, message, "process", LABEL_STRING,
			  string_of(encoder, sample->process));
	if (sample->pid)
		put_label(encoder, message, "pid", LABEL_NUMBER, sample->pid);
	if (sample->tid)
		put_label(encoder, message, "tid", LABEL_NUMBER, sample->tid);
}

/* A mark in a guessed function's name would split its total, so a label names the first guess. */
static void put_sample(struct encoder *encoder, const struct sw_profile_sample *sample)
{
	const struct sw_profile *profile = encoder->profile;
	const size_t number = (size_t)(sample - profile->samples.items) + 1;
	const struct sw_profile_location *guess = NULL;
	struct message message = { 0 }, list = { 0 };

	for (const struct sw_stack *at = sw_stack_at(&profile->stacks, sample->stack); at;
	     at = at->caller) {
		const struct sw_profile_location *location =
			sw_profile_location(profile, (uint32_t)at->frame);
		struct mapping *mapping = &encoder->mappings[location->object];

		put_varint(&list, at->frame + 1);
		guess = guess || !location->inexact ? guess : location;
		mapping->weight += mapping->last_sample == number ? 0 : sample->weight;
		mapping->last_sample = number;
	}
	put_message(&message, SAMPLE_LOCATIONS, &list);
	put_varint(&list, sample->count);
	if (has_weights(profile))
		put_varint(&list, sample->weight * (profile->period ? profile->period : 1));
	put_message(&message, SAMPLE_VALUES, &list);
	put_owner(encoder, &message, sample);
	if (guess)
		put_label(encoder, &message, "inexact", LABEL_STRING,
			  string_of(encoder, guess->frames[0].function));
	put_message(&encoder->top, PROFILE_SAMPLE, &message);
}

static uint64_t function_id(struct encoder *encoder, const struct sw_profile_frame *frame)
{
	struct function function = { .name = string_of(encoder, frame->function) };

	function.symbol = string_of(encoder, frame->symbol);
	function.file = string_of(encoder, frame->file);
	return sw_intern(&encoder->functions, &function, sizeof(function)) + 1ULL;
}

static void put_location(struct encoder *encoder, uint32_t number)
{
	const struct sw_profile_location *location = sw_profile_location(encoder->profile, number);
	struct mapping *mapping = &encoder->mappings[location->object];
	const struct sw_code_start code =
		sw_profile_object(encoder->profile, location->object)->code;
	const uint64_t address = location->offset - code.offset + code.address;
	struct message message = { 0 }, line = { 0 };

	put_number(&message, LOCATION_ID, number + 1ULL);
	put_number(&message, LOCATION_MAPPING, location->object + 1ULL);
	put_number(&message, LOCATION_ADDRESS, address);
	for (unsigned i = 0; i < location->frame_count; i++) {
		const struct sw_profile_frame *frame = &location->frames[i];

		put_number(&line, LINE_FUNCTION, function_id(encoder, frame));
		put_number(&line, LINE_NUMBER, frame->line);
		put_message(&message, LOCATION_LINE, &line);
		mapping->has_lines |= frame->line != 0;
	}
	put_number(&message, LOCATION_IS_INEXACT, location->inexact);
	put_message(&encoder->top, PROFILE_LOCATION, &message);
	if (mapping->limit <= address)
		mapping->limit = address + 1;
}

/* A file's code is mapped where it is linked. pprof would take a program at 0 for a kernel. */
static void put_mapping(struct encoder *encoder, uint32_t number)
{
	const struct sw_profile_object *object = sw_profile_object(encoder->profile, number);
	const struct mapping *mapping = &encoder->mappings[number];
	struct message message = { 0 };

	put_number(&message, MAPPING_ID, number + 1ULL);
	put_number(&message, MAPPING_START, object->code.address);
	put_number(&message, MAPPING_LIMIT, mapping->limit);
	put_number(&message, MAPPING_OFFSET, object->code.offset);
	put_number(&message, MAPPING_FILE, string_of(encoder, object->path));
	put_number(&message, MAPPING_BUILD_ID, string_of(encoder, object->build_id));
	put_number(&message, MAPPING_HAS_FUNCTIONS, true);
	put_number(&message, MAPPING_HAS_FILES, mapping->has_lines);
	put_number(&message, MAPPING_HAS_LINES, mapping->has_lines);
	put_number(&message, MAPPING_HAS_INLINES, mapping->has_lines);
	put_number(&message, MAPPING_KIND, object->kind + 1ULL);
	put_message(&encoder->top, PROFILE_MAPPING, &message);
}

/* A program comes before a library, and that before the rest. */
static unsigned rank_of(const struct sw_profile *profile, uint32_t number)
{
	const struct sw_profile_object *object = sw_profile_object(profile, number);
	const char *name = basename(sw_profile_text(profile, object->path));

	if (object->kind != SW_CODE_USER || !*name || *name == '[')
		return 0;
	return strstr(name, ".so") ? 1 : 2;
}

/* pprof takes the first for the main program. */
static void put_mappings(struct encoder *encoder)
{
	const struct sw_profile *profile = encoder->profile;
	uint32_t first = 0;

	for (uint32_t i = 1; i < profile->objects.count; i++)
		if (rank_of(profile, i) != rank_of(profile, first)
			    ? rank_of(profile, i) > rank_of(profile, first)
			    : encoder->mappings[i].weight > encoder->mappings[first].weight)
			first = i;
	for (uint32_t i = 0; i < profile->objects.count; i++)
		put_mapping(encoder, i ? i - (i <= first) : first);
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
	put_types(&encoder);
	put_number(&encoder.top, PROFILE_TIME, profile->start_time);
	put_number(&encoder.top, PROFILE_DURATION, profile->duration);
	for (size_t i = 0; i < profile->samples.count; i++)
		put_sample(&encoder, &profile->samples.items[i]);
	for (uint32_t i = 0; i < profile->locations.count; i++)
		put_location(&encoder, i);
	put_mappings(&encoder);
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
