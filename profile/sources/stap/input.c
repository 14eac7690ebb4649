/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/stap/input.h"

#include "runtime/unwind/base.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FIELDS 6
/*
 * The module uses the lower bits of an id again, once it has no more need of what they stood for.
 */
#define PLACE_MASK ((1ULL << 36) - 1)

void sw_stap_reader_deinit(struct sw_stap_reader *reader)
{
	sw_interner_deinit(&reader->unit_keys);
	sw_interner_deinit(&reader->places);
	free(reader->units.items);
	free(reader->definitions.items);
}

static bool parse_count(const char *field, uint64_t *number)
{
	return sw_parse_number(field, 10, INT64_MAX, number);
}

/* Decodes \xHH in place. */
static char *unescaped(char *field)
{
	char *end = field;

	for (const char *at = field; *at; at++) {
		uint64_t byte = (unsigned char)*at, escaped;

		if (at[0] == '\\' && at[1] == 'x' && at[2] && at[3] &&
		    sw_parse_number((char[]){ at[2], at[3], 0 }, 16, UINT8_MAX, &escaped) &&
		    escaped) {
			byte = escaped;
			at += 3;
		}
		*end++ = (char)byte;
	}
	*end = 0;
	return field;
}

static const char *optional_text(struct sw_stap_reader *reader, char *field)
{
	return *field && strcmp(field, "-") != 0
		       ? sw_recorded_text(reader->recording, unescaped(field))
		       : NULL;
}

/* Units and stacks may have the same ids. */
static uint64_t place_of(uint64_t id, bool is_unit)
{
	return (id & PLACE_MASK) << 1 | is_unit;
}

static const struct sw_definition *find(const struct sw_stap_reader *reader, const char *field,
					bool is_unit)
{
	uint64_t id, place;
	uint32_t number;

	if (!sw_parse_number(field, 10, UINT64_MAX, &id))
		return NULL;
	place = place_of(id, is_unit);
	return sw_interner_find(&reader->places, &place, sizeof(place), &number) &&
			       reader->definitions.items[number].id == id
		       ? &reader->definitions.items[number]
		       : NULL;
}

/* False if the id is taken. */
static bool define(struct sw_stap_reader *reader, const char *field,
		   struct sw_definition definition)
{
	uint64_t place;
	uint32_t number;

	if (find(reader, field, !definition.stack) ||
	    !sw_parse_number(field, 10, UINT64_MAX, &definition.id))
		return false;
	place = place_of(definition.id, !definition.stack);
	number = sw_intern(&reader->places, &place, sizeof(place));
	if (number == reader->definitions.count)
		(void)SW_PUSH(reader->definitions);
	reader->definitions.items[number] = definition;
	return true;
}

static bool read_ready(struct sw_stap_reader *reader, char **fields)
{
	reader->recording->namer.kernel_release = optional_text(reader, fields[0]);
	reader->is_ready = true;
	return true;
}

static bool read_unit(struct sw_stap_reader *reader, char **fields)
{
	enum { ID, KIND, BUILD_ID, SECTION, PATH };
	static const char *const kinds[] = { [SW_UNIT_KERNEL] = "kernel",
					     [SW_UNIT_MODULE] = "module",
					     [SW_UNIT_USER] = "user",
					     [SW_UNIT_ANONYMOUS] = "anonymous",
					     [SW_UNIT_PYTHON] = "python" };
	struct sw_unit unit = { .build_id = optional_text(reader, fields[BUILD_ID]),
				.section = optional_text(reader, fields[SECTION]),
				.path = optional_text(reader, fields[PATH]) };
	uintptr_t key[] = { 0, (uintptr_t)unit.build_id, (uintptr_t)unit.section,
			    (uintptr_t)unit.path };
	uint32_t number;

	while (unit.kind < SW_COUNT(kinds) && strcmp(fields[KIND], kinds[unit.kind]) != 0)
		unit.kind++;
	if (unit.kind == SW_COUNT(kinds) ||
	    (unit.build_id && unit.build_id[strspn(unit.build_id, "0123456789abcdef")]))
		return false;
	*key = unit.kind;
	number = sw_intern(&reader->unit_keys, key, sizeof(key));
	if (number == reader->units.count)
		*SW_PUSH(reader->units) = sw_record_unit(reader->recording, unit);
	return define(reader, fields[ID],
		      (struct sw_definition){ .unit = reader->units.items[number] });
}

static bool read_node(struct sw_stap_reader *reader, char **fields)
{
	enum { ID, PARENT, UNIT, ADDRESS, MARK, NAME };
	struct sw_unit_site site = { .inexact = !strcmp(fields[MARK], "inexact"),
				     .symbol = optional_text(reader, fields[NAME]) };
	const struct sw_definition *caller = find(reader, fields[PARENT], false);
	const struct sw_definition *unit = find(reader, fields[UNIT], true);

	if (!caller || !unit || (!site.inexact && strcmp(fields[MARK], "exact") != 0) ||
	    !sw_parse_number(fields[ADDRESS], 16, UINT64_MAX, &site.offset))
		return false;
	return define(
		reader, fields[ID],
		(struct sw_definition){ .stack = sw_record_call(reader->recording, caller->stack,
								unit->unit, site) });
}

static bool read_root(struct sw_stap_reader *reader, char **fields)
{
	enum { ID, STATUS };
	const char *gap = strcmp(fields[STATUS], "complete") ? unescaped(fields[STATUS]) : NULL;

	return define(reader, fields[ID],
		      (struct sw_definition){ .stack = sw_record_root(reader->recording, gap) });
}

static bool parse_id(const char *field, uint32_t *id)
{
	uint64_t number;
	const bool is_id = sw_parse_number(field, 10, UINT32_MAX, &number);

	*id = (uint32_t)number;
	return is_id;
}

static bool read_thread(struct sw_stap_reader *reader, char **fields)
{
	enum { TID, PROCESS };

	reader->thread.process = sw_recorded_text(reader->recording, unescaped(fields[PROCESS]));
	return parse_id(fields[TID], &reader->thread.tid);
}

static bool find_stack(const struct sw_stap_reader *reader, const char *field,
		       struct sw_recorded_stack **stack)
{
	const struct sw_definition *definition =
		strcmp(field, "0") ? find(reader, field, false) : NULL;

	*stack = definition ? definition->stack : NULL;
	return definition || !strcmp(field, "0");
}

/* The fields that a sample and a sleep share. It counts as received even if it cannot be used. */
static bool begin_sample(struct sw_stap_reader *reader, char **fields, uint64_t count,
			 struct sw_recorded_sample *sample)
{
	enum { KERNEL_ID, USER_ID, PID, COMM = 5 };

	*sample = reader->thread;
	reader->thread = (struct sw_recorded_sample){ 0 };
	sample->thread = sw_recorded_text(reader->recording, unescaped(fields[COMM]));
	sample->process = sample->process ? sample->process : sample->thread;
	reader->received += count;
	if (find_stack(reader, fields[KERNEL_ID], &sample->kernel) &&
	    find_stack(reader, fields[USER_ID], &sample->user) &&
	    parse_id(fields[PID], &sample->pid)) {
		sample->tid = sample->tid ? sample->tid : sample->pid;
		return true;
	}
	sw_tally_add(&reader->recording->account.lost, "damaged record", count);
	return false;
}

static bool read_sample(struct sw_stap_reader *reader, char **fields)
{
	enum { COUNT = 3, WEIGHT };
	struct sw_recorded_sample sample;
	uint64_t count, weight;

	return parse_count(fields[COUNT], &count) && parse_count(fields[WEIGHT], &weight) &&
	       begin_sample(reader, fields, count, &sample) &&
	       sw_record_sample(reader->recording, sample, count, weight);
}

static bool parse_time(struct sw_stap_reader *reader, const char *field, uint64_t *time)
{
	if (!parse_count(field, time))
		return false;
	reader->latest_time = *time > reader->latest_time ? *time : reader->latest_time;
	return true;
}

static bool read_sleep(struct sw_stap_reader *reader, char **fields)
{
	enum { TID = 3, TIME };
	struct sw_recorded_sample sample;
	uint64_t time;
	uint32_t tid;

	if (!parse_id(fields[TID], &tid) || !parse_time(reader, fields[TIME], &time) ||
	    !begin_sample(reader, fields, 1, &sample))
		return false;
	sample.tid = tid;
	sw_record_sleep(reader->recording, sample, time, false);
	return true;
}

static bool read_wake(struct sw_stap_reader *reader, char **fields)
{
	enum { TID, TIME };
	uint64_t time;
	uint32_t tid;

	if (!parse_id(fields[TID], &tid) || !parse_time(reader, fields[TIME], &time))
		return false;
	sw_record_wake(reader->recording, tid, time);
	return true;
}

static bool read_lost(struct sw_stap_reader *reader, char **fields)
{
	enum { COUNT, REASON };
	uint64_t count;

	if (!parse_count(fields[COUNT], &count))
		return false;
	sw_tally_add(&reader->recording->account.lost, unescaped(fields[REASON]), count);
	reader->received += count;
	return true;
}

static bool read_fired(struct sw_stap_reader *reader, char **fields)
{
	enum { COUNT, TIME };
	uint64_t count, time;

	if (!parse_count(fields[COUNT], &count) || !parse_time(reader, fields[TIME], &time))
		return false;
	if (count > reader->received)
		sw_tally_add(&reader->recording->account.lost,
			     "SystemTap's buffer was full or busy", count - reader->received);
	return true;
}

static bool read_command(struct sw_stap_reader *reader, char **fields)
{
	return parse_count(fields[0], &reader->command_pid);
}

static bool read_end(struct sw_stap_reader *reader, char **fields)
{
	(void)fields;
	reader->has_ended = true;
	return true;
}

static const struct record {
	const char *name;
	unsigned field_count;
	bool (*read)(struct sw_stap_reader *reader, char **fields);
} records[] = { { "node", 6, read_node },	{ "sample", 6, read_sample },
		{ "sleep", 6, read_sleep },	{ "wake", 2, read_wake },
		{ "thread", 2, read_thread },	{ "root", 2, read_root },
		{ "unit", 5, read_unit },	{ "ready", 1, read_ready },
		{ "lost", 2, read_lost },	{ "fired", 2, read_fired },
		{ "command", 1, read_command }, { "end", 0, read_end } };

static bool read_line(struct sw_stap_reader *reader, char *line)
{
	const char *name = strsep(&line, " ");
	char *fields[MAX_FIELDS];

	for (const struct record *record = records; record < records + SW_COUNT(records);
	     record++) {
		if (strcmp(name, record->name) != 0)
			continue;
		for (unsigned i = 0; i < record->field_count; i++) {
			fields[i] = strsep(&line, i + 1 < record->field_count ? " " : "");
			if (!fields[i])
				return false;
		}
		return !line && record->read(reader, fields);
	}
	return false;
}

void sw_read_stap_record(struct sw_stap_reader *reader, char *line)
{
	reader->lines++;
	if (!read_line(reader, line) && !reader->damaged_lines++)
		reader->first_damaged_line = reader->lines;
}
