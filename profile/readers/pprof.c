/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* pprof's profile.proto. Its parts come in any order, so they are listed first and then joined. */
#include "profile/pprof.h"
#include "formats/cursor.h"
#include "profile/readers/readers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LAST_COMMON_FIELD 15
#define OWN_FIELD MAPPING_KIND

struct field {
	uint64_t number, value;
	struct sw_cursor bytes;
	bool has_bytes;
};

/* Of a message, the fields that are numbers. */
struct numbers {
	uint64_t of[LAST_COMMON_FIELD + 1], own;
};

typedef SW_VECTOR(struct sw_cursor) message_list;
typedef SW_VECTOR(uint64_t) number_list;

/* Messages that others name by an id. */
struct by_id {
	struct sw_interner ids;
	message_list messages;
};

struct pprof_reader {
	struct sw_profile *profile;
	struct numbers top, period_type;
	struct sw_interner texts;
	SW_VECTOR(const char *) strings;
	message_list types, samples;
	struct by_id mappings, locations, functions;
	uint32_t *added_locations; /* the profile's number plus 1, or 0 */
	size_t weight_index, count_index;
	uint64_t nanoseconds_a_unit;
	number_list list;
	const char *fault;
};

static void fail(struct pprof_reader *reader, const char *fault)
{
	reader->fault = reader->fault ? reader->fault : fault;
}

static bool next_field(struct pprof_reader *reader, struct sw_cursor *message, struct field *field)
{
	uint64_t key;

	if (reader->fault || !sw_cursor_left(message))
		return false;
	key = sw_cursor_uleb(message);
	*field = (struct field){ .number = key >> 3, .has_bytes = (key & 7) == LENGTH_DELIMITED };
	if (field->has_bytes)
		field->bytes = sw_cursor_take(message, sw_cursor_uleb(message));
	else if ((key & 7) == VARINT)
		field->value = sw_cursor_uleb(message);
	else if ((key & 7) == FIXED_64 || (key & 7) == FIXED_32)
		sw_cursor_skip(message, (key & 7) == FIXED_64 ? 8 : 4);
	else
		sw_cursor_fail(message);
	if (message->failed || !field->number)
		fail(reader, "it is cut short, damaged, or no profile");
	return !reader->fault;
}

static struct numbers numbers_of(struct pprof_reader *reader, struct sw_cursor message)
{
	struct numbers numbers = { 0 };
	struct field field;

	while (next_field(reader, &message, &field))
		if (field.number <= LAST_COMMON_FIELD)
			numbers.of[field.number] = field.value;
		else if (field.number == OWN_FIELD)
			numbers.own = field.value;
	return numbers;
}

/* Fills reader->list with a repeated field, packed or not. */
static void list_numbers(struct pprof_reader *reader, struct sw_cursor message, unsigned number)
{
	struct field field;

	reader->list.count = 0;
	while (next_field(reader, &message, &field)) {
		if (field.number == number && !field.has_bytes)
			*SW_PUSH(reader->list) = field.value;
		while (field.number == number && sw_cursor_left(&field.bytes))
			*SW_PUSH(reader->list) = sw_cursor_uleb(&field.bytes);
		if (field.bytes.failed)
			fail(reader, "a sample is damaged");
	}
}

static const char *string_at(struct pprof_reader *reader, uint64_t index)
{
	if (index >= reader->strings.count)
		fail(reader, "it is damaged: a text is missing");
	return index < reader->strings.count ? reader->strings.items[index] : "";
}

static void index_message(struct pprof_reader *reader, struct by_id *table,
			  struct sw_cursor message)
{
	const uint64_t id = numbers_of(reader, message).of[LOCATION_ID];

	if (sw_intern(&table->ids, &id, sizeof(id)) == table->messages.count)
		*SW_PUSH(table->messages) = message;
	else
		fail(reader, "it is damaged: an id is used twice");
}

static bool find_message(struct pprof_reader *reader, const struct by_id *table, uint64_t id,
			 uint32_t *index)
{
	if (!sw_interner_find(&table->ids, &id, sizeof(id), index))
		fail(reader, "it is damaged: a location, function or mapping is missing");
	return !reader->fault;
}

/* All zeroes for the id 0, which means none. */
static struct numbers numbers_with_id(struct pprof_reader *reader, const struct by_id *table,
				      uint64_t id)
{
	uint32_t index;

	return id && find_message(reader, table, id, &index)
		       ? numbers_of(reader, table->messages.items[index])
		       : (struct numbers){ 0 };
}

static void list_parts(struct pprof_reader *reader, struct sw_cursor message)
{
	struct field field;

	reader->top = numbers_of(reader, message);
	while (next_field(reader, &message, &field)) {
		const size_t size = sw_cursor_left(&field.bytes);

		if (field.number == PROFILE_SAMPLE_TYPE)
			*SW_PUSH(reader->types) = field.bytes;
		else if (field.number == PROFILE_SAMPLE)
			*SW_PUSH(reader->samples) = field.bytes;
		else if (field.number == PROFILE_MAPPING)
			index_message(reader, &reader->mappings, field.bytes);
		else if (field.number == PROFILE_LOCATION)
			index_message(reader, &reader->locations, field.bytes);
		else if (field.number == PROFILE_FUNCTION)
			index_message(reader, &reader->functions, field.bytes);
		else if (field.number == PROFILE_PERIOD_TYPE)
			reader->period_type = numbers_of(reader, field.bytes);
		else if (field.number == PROFILE_STRING)
			/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
			*SW_PUSH(reader->strings) =
				size ? sw_interned(
					       &reader->texts,
					       sw_intern(&reader->texts, field.bytes.next, size))
				     : "";
	}
	if (!reader->types.count)
		fail(reader, "it is neither pprof, folded stacks nor perf.data");
}

/* For a file without our own field. Only our kernel's parts have a name that is no path. */
static enum sw_code_kind kind_by_name(const struct numbers *mapping, const char *path,
				      const char *function)
{
	if (!*path)
		return *function == '[' && !mapping->of[MAPPING_START] ? SW_CODE_NOTE
								       : SW_CODE_USER;
	if (!strcmp(path, "[anonymous]"))
		return SW_CODE_JIT;
	return strstr(path, "vmlinux") || strstr(path, "[kernel") ||
			       strstr(basename(path), ".ko") ||
			       (!mapping->of[MAPPING_START] && *path != '[' && !strchr(path, '/'))
		       ? SW_CODE_KERNEL
		       : SW_CODE_USER;
}

/* Our first release marked a guess in the function's name. */
static bool read_frames(struct pprof_reader *reader, struct sw_cursor location,
			struct sw_site *site)
{
	bool inexact = false;
	struct field field;

	for (site->count = 0; next_field(reader, &location, &field);) {
		struct numbers line, function;
		char *name;

		if (field.number != LOCATION_LINE)
			continue;
		line = numbers_of(reader, field.bytes);
		function = numbers_with_id(reader, &reader->functions, line.of[LINE_FUNCTION]);
		name = sw_asprintf(
			"%s", string_at(reader,
					function.of[function.of[FUNCTION_NAME] ? FUNCTION_NAME
									       : FUNCTION_SYMBOL]));
		inexact |= sw_cut_suffix(name, SW_INEXACT_SUFFIX);
		site->count += site->count < SW_MAX_SITE_FRAMES;
		site->frames[site->count - 1] = (struct sw_source_frame){
			.function = sw_keep_text(&reader->texts, name),
			.symbol = string_at(reader, function.of[FUNCTION_SYMBOL]),
			.file = string_at(reader, function.of[FUNCTION_FILE]),
			.line = (unsigned)line.of[LINE_NUMBER]
		};
		free(name);
	}
	return inexact;
}

static uint32_t add_location(struct pprof_reader *reader, struct sw_cursor message)
{
	const struct numbers location = numbers_of(reader, message);
	const struct numbers mapping =
		numbers_with_id(reader, &reader->mappings, location.of[LOCATION_MAPPING]);
	const uint64_t offset = location.of[LOCATION_ADDRESS] - mapping.of[MAPPING_START] +
				mapping.of[MAPPING_OFFSET];
	const char *path = string_at(reader, mapping.of[MAPPING_FILE]);
	char *bare = sw_asprintf("%s+0x%" PRIx64, *path ? basename(path) : "[unknown]", offset);
	struct sw_site site;
	const bool inexact = read_frames(reader, message, &site) || location.own;
	uint32_t object, number;

	if (!site.count)
		site.frames[site.count++] = (struct sw_source_frame){ .function = bare };
	object = sw_profile_add_object(
		reader->profile, path, string_at(reader, mapping.of[MAPPING_BUILD_ID]),
		mapping.own - 1 <= SW_CODE_PYTHON
			? (enum sw_code_kind)(mapping.own - 1)
			: kind_by_name(&mapping, path, site.frames[0].function),
		(struct sw_code_start){ mapping.of[MAPPING_OFFSET], mapping.of[MAPPING_START] });
	number = sw_profile_add_location(reader->profile, object, offset, inexact, &site);
	free(bare);
	return number;
}

static uint32_t add_stack(struct pprof_reader *reader, struct sw_cursor sample)
{
	uint32_t stack = 0, index;

	list_numbers(reader, sample, SAMPLE_LOCATIONS);
	for (size_t i = reader->list.count;
	     i-- && find_message(reader, &reader->locations, reader->list.items[i], &index);) {
		if (!reader->added_locations[index])
			reader->added_locations[index] =
				add_location(reader, reader->locations.messages.items[index]) + 1;
		stack = sw_profile_add_call(reader->profile, stack,
					    reader->added_locations[index] - 1);
	}
	return stack;
}

/* The first mapping is the program's. */
static const char *program_name(struct pprof_reader *reader)
{
	const message_list *mappings = &reader->mappings.messages;
	const char *path =
		mappings->count
			? string_at(reader, numbers_of(reader, *mappings->items).of[MAPPING_FILE])
			: "";

	return *path ? basename(path) : "[process]";
}

static struct sw_sample_owner owner_of(struct pprof_reader *reader, struct sw_cursor sample)
{
	struct sw_sample_owner owner = { 0 };
	struct field field;

	while (next_field(reader, &sample, &field)) {
		const struct numbers label = field.number == SAMPLE_LABEL
						     ? numbers_of(reader, field.bytes)
						     : (struct numbers){ 0 };
		const char *key = string_at(reader, label.of[LABEL_KEY]);

		if (!strcmp(key, "comm"))
			owner.thread = string_at(reader, label.of[LABEL_STRING]);
		else if (!strcmp(key, "process"))
			owner.process = string_at(reader, label.of[LABEL_STRING]);
		else if (!strcmp(key, "pid"))
			owner.pid = (uint32_t)label.of[LABEL_NUMBER];
		else if (!strcmp(key, "tid"))
			owner.tid = (uint32_t)label.of[LABEL_NUMBER];
	}
	if (!owner.process)
		owner.process = owner.thread ? owner.thread : program_name(reader);
	return owner;
}

/* False if the sample has none. */
static bool read_values(struct pprof_reader *reader, struct sw_cursor sample, uint64_t *count,
			uint64_t *value)
{
	list_numbers(reader, sample, SAMPLE_VALUES);
	if (reader->list.count != reader->types.count)
		fail(reader, "a sample is damaged");
	if (reader->fault)
		return false;
	*count = reader->count_index < reader->list.count ? reader->list.items[reader->count_index]
							  : 1;
	*value = reader->list.items[reader->weight_index];
	if (*value > INT64_MAX || *count > INT64_MAX)
		fail(reader, "it has negative values, as a difference of two profiles does");
	return !reader->fault;
}

static uint64_t nanoseconds_in(const char *unit)
{
	static const char *const units[] = { "nanoseconds", "microseconds", "milliseconds",
					     "seconds" };
	uint64_t nanoseconds = 1;

	for (size_t i = 0; i < SW_COUNT(units); i++, nanoseconds *= 1000)
		if (!strcmp(unit, units[i]))
			return nanoseconds;
	return 0;
}

/* The weights are what pprof would show: the default type, or else the last. */
static void choose_types(struct pprof_reader *reader)
{
	struct sw_profile *profile = reader->profile;
	const char *measure;
	struct numbers type;

	reader->weight_index = reader->types.count - 1;
	reader->count_index = SIZE_MAX;
	for (size_t i = 0; i < reader->types.count; i++) {
		type = numbers_of(reader, reader->types.items[i]);
		if (type.of[VALUE_TYPE] == reader->top.of[PROFILE_DEFAULT_SAMPLE_TYPE])
			reader->weight_index = i;
	}
	/* Where a type has a count of its own, that comes just before it. */
	for (size_t i = 0; i <= reader->weight_index; i++) {
		type = numbers_of(reader, reader->types.items[i]);
		if (strcmp(string_at(reader, type.of[VALUE_UNIT]), "count") != 0)
			continue;
		reader->count_index = i;
		profile->counted =
			sw_profile_keep_text(profile, string_at(reader, type.of[VALUE_TYPE]));
	}
	measure = string_at(reader, type.of[VALUE_TYPE]);
	profile->measure =
		strcmp(measure, OFF_CPU_TYPE) ? sw_profile_keep_text(profile, measure) : "off-cpu";
	profile->unit = sw_profile_keep_text(profile, string_at(reader, type.of[VALUE_UNIT]));
	reader->nanoseconds_a_unit = nanoseconds_in(profile->unit);
}

/* In units of the values. It is the profile's own if each of them is a multiple of that. */
static uint64_t choose_period(struct pprof_reader *reader)
{
	uint64_t period = reader->top.of[PROFILE_PERIOD], count, value;

	if (!period || period > UINT32_MAX || !reader->nanoseconds_a_unit ||
	    strcmp(string_at(reader, reader->period_type.of[VALUE_UNIT]), reader->profile->unit) !=
		    0)
		return 1;
	for (size_t i = 0; i < reader->samples.count; i++)
		if (!read_values(reader, reader->samples.items[i], &count, &value) ||
		    value % period)
			return 1;
	return period;
}

static void read_samples(struct pprof_reader *reader)
{
	const uint64_t period = choose_period(reader);
	struct sw_profile *profile = reader->profile;
	uint64_t count, value;

	profile->period = period * reader->nanoseconds_a_unit;
	profile->start_time = reader->top.of[PROFILE_TIME];
	profile->duration = reader->top.of[PROFILE_DURATION];
	reader->added_locations = sw_calloc(reader->locations.messages.count, sizeof(uint32_t));
	for (size_t i = 0; i < reader->samples.count &&
			   read_values(reader, reader->samples.items[i], &count, &value);
	     i++) {
		const struct sw_sample_owner owner = owner_of(reader, reader->samples.items[i]);

		if (!sw_profile_add_sample(profile, &owner,
					   add_stack(reader, reader->samples.items[i]), count,
					   value / period))
			fail(reader, "its values add up to more than can be counted");
	}
}

char *sw_read_pprof(const void *bytes, size_t size, struct sw_profile *profile)
{
	struct pprof_reader reader = { .profile = profile };
	struct by_id *const tables[] = { &reader.mappings, &reader.locations, &reader.functions };

	list_parts(&reader, sw_cursor_over(bytes, size));
	if (!reader.fault) {
		choose_types(&reader);
		read_samples(&reader);
	}
	for (size_t i = 0; i < SW_COUNT(tables); i++) {
		sw_interner_deinit(&tables[i]->ids);
		free(tables[i]->messages.items);
	}
	sw_interner_deinit(&reader.texts);
	free(reader.strings.items);
	free(reader.types.items);
	free(reader.samples.items);
	free(reader.added_locations);
	free(reader.list.items);
	return reader.fault ? sw_asprintf("%s", reader.fault) : NULL;
}
