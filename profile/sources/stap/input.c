/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/stap/input.h"

#include "profile/sources/stap/units.h"
#include "runtime/unwind/base.h"
#include "util/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_FIELDS 6

/* A stack of the script. One with no caller is a root: no frame, only how the walk ended. */
struct node {
	struct sw_stack stack;
	const char *gap; /* why the stack is not whole, or null */
	bool has_location;
	uint32_t location;
	uint32_t unit;
	struct sw_unit_site site;
};

struct reader {
	struct sw_profile *profile;
	struct sw_profile_account *account;
	struct sw_unit_namer namer;
	struct sw_interner texts;
	struct sw_interner unit_ids; /* turns the script's ids into indexes of `units` */
	SW_VECTOR(struct sw_unit) units;
	struct sw_stack_tree stacks;
	const struct node *no_stack; /* id 0, for the side that a sample does not have */
};

static void add_to_tally(struct sw_tally *tally, const char *reason, uint64_t count)
{
	uint32_t number;

	if (!count)
		return;
	number = sw_intern_text(&tally->reasons, reason);
	if (number == tally->counts.count)
		*SW_PUSH(tally->counts) = 0;
	tally->counts.items[number] += count;
	tally->total += count;
}

void sw_profile_account_deinit(struct sw_profile_account *account)
{
	sw_interner_deinit(&account->incomplete.reasons);
	sw_interner_deinit(&account->lost.reasons);
	free(account->incomplete.counts.items);
	free(account->lost.counts.items);
}

bool sw_parse_number(const char *text, int base, uint64_t max, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return isxdigit((unsigned char)*text) && !*end && !errno && *number <= max;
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

static const char *optional_text(struct reader *reader, char *field)
{
	return *field && strcmp(field, "-") != 0 ? sw_keep_text(&reader->texts, unescaped(field))
						 : NULL;
}

static bool find_id(const struct sw_interner *ids, const char *field, uint32_t *index)
{
	uint64_t id;

	return parse_count(field, &id) && sw_interner_find(ids, &id, sizeof(id), index);
}

/* False if the id is taken. */
static bool define_id(struct sw_interner *ids, const char *field)
{
	size_t count = ids->count;
	uint64_t id;

	return parse_count(field, &id) && sw_intern(ids, &id, sizeof(id)) == count;
}

static struct node *find_node(const struct reader *reader, const char *field)
{
	uint64_t id;

	return parse_count(field, &id) ? sw_stack_find_id(&reader->stacks, id) : NULL;
}

/* Null if the id is taken. */
static struct node *define_node(struct reader *reader, const char *field)
{
	uint64_t id;

	if (!parse_count(field, &id) || sw_stack_find_id(&reader->stacks, id))
		return NULL;
	return sw_stack_with_id(&reader->stacks, id, sizeof(struct node));
}

static bool read_progress(struct reader *reader, char **fields)
{
	uint64_t count;

	(void)reader;
	return parse_count(fields[0], &count);
}

static bool read_period(struct reader *reader, char **fields)
{
	uint64_t period;

	/* The profile checks each sample's weight against the period, so that must not change. */
	if (!parse_count(fields[0], &period) || !period ||
	    (reader->profile->period && reader->profile->period != period) ||
	    reader->profile->weight > INT64_MAX / period)
		return false;
	reader->profile->period = period;
	return true;
}

static bool read_kernel(struct reader *reader, char **fields)
{
	reader->namer.kernel_release = optional_text(reader, fields[0]);
	return true;
}

static bool read_unit(struct reader *reader, char **fields)
{
	enum { ID, KIND, BUILD_ID, SECTION, PATH };
	static const char *const kinds[] = { [SW_UNIT_KERNEL] = "kernel",
					     [SW_UNIT_MODULE] = "module",
					     [SW_UNIT_USER] = "user",
					     [SW_UNIT_ANONYMOUS] = "anonymous" };
	struct sw_unit unit = { .build_id = optional_text(reader, fields[BUILD_ID]),
				.section = optional_text(reader, fields[SECTION]),
				.path = optional_text(reader, fields[PATH]) };

	while (unit.kind < SW_COUNT(kinds) && strcmp(fields[KIND], kinds[unit.kind]) != 0)
		unit.kind++;
	if (unit.kind == SW_COUNT(kinds) ||
	    (unit.build_id && unit.build_id[strspn(unit.build_id, "0123456789abcdef")]) ||
	    !define_id(&reader->unit_ids, fields[ID]))
		return false;
	*SW_PUSH(reader->units) = unit;
	return true;
}

static bool read_node(struct reader *reader, char **fields)
{
	enum { ID, PARENT, UNIT, ADDRESS, MARK, NAME };
	struct sw_unit_site site = { .inexact = !strcmp(fields[MARK], "inexact"),
				     .symbol = optional_text(reader, fields[NAME]) };
	struct node *caller = find_node(reader, fields[PARENT]), *node;
	uint32_t unit;

	if (!caller || (!site.inexact && strcmp(fields[MARK], "exact") != 0) ||
	    !find_id(&reader->unit_ids, fields[UNIT], &unit) ||
	    !sw_parse_number(fields[ADDRESS], 16, UINT64_MAX, &site.offset))
		return false;
	node = define_node(reader, fields[ID]);
	if (!node)
		return false;
	node->stack.caller = caller;
	node->gap = caller->gap;
	node->unit = unit;
	node->site = site;
	return true;
}

static bool read_root(struct reader *reader, char **fields)
{
	enum { ID, STATUS };
	struct node *root = define_node(reader, fields[ID]);

	if (root && strcmp(fields[STATUS], "complete") != 0)
		root->gap = sw_keep_text(&reader->texts, unescaped(fields[STATUS]));
	return root;
}

static uint32_t location_of(struct reader *reader, struct node *node, uint32_t pid)
{
	if (!node->has_location && !node->stack.caller) {
		char *note = sw_asprintf("[incomplete: %s]", node->gap);

		node->location = sw_profile_add_note(reader->profile, note);
		node->has_location = true;
		free(note);
	} else if (!node->has_location) {
		struct sw_unit *unit = &reader->units.items[node->unit];

		node->location = sw_name_site(&reader->namer, unit, &node->site, pid);
		node->has_location = unit->kind != SW_UNIT_ANONYMOUS;
	}
	return node->location;
}

/* The profile's stack in which `caller` called the frames of one of the script's stacks. */
static uint32_t append_stack(struct reader *reader, uint32_t caller, struct node *leaf,
			     uint32_t pid)
{
	void **path = sw_stack_path(leaf);

	/* The root shows only if it has a gap to report. */
	for (size_t i = leaf->gap ? 0 : 1; path[i]; i++)
		caller = sw_profile_add_call(reader->profile, caller,
					     location_of(reader, path[i], pid));
	free(path);
	return caller;
}

static bool read_sample(struct reader *reader, char **fields)
{
	enum { KERNEL_ID, USER_ID, PID, COUNT, WEIGHT, COMM };
	struct node *kernel = find_node(reader, fields[KERNEL_ID]);
	struct node *user = find_node(reader, fields[USER_ID]);
	uint32_t stack;
	uint64_t pid, count, weight;
	const char *gap;

	if (!sw_parse_number(fields[PID], 10, UINT32_MAX, &pid) ||
	    !parse_count(fields[COUNT], &count) || !parse_count(fields[WEIGHT], &weight))
		return false;
	if (!kernel || !user) {
		add_to_tally(&reader->account->lost, "damaged record", count);
		return false;
	}
	stack = append_stack(reader, 0, user, (uint32_t)pid);
	stack = append_stack(reader, stack, kernel, SW_KERNEL_PID);
	if (!sw_profile_add_sample(reader->profile, unescaped(fields[COMM]), (uint32_t)pid, stack,
				   count, weight))
		return false;
	gap = user->gap ? user->gap : kernel->gap;
	if (gap || (user == reader->no_stack && kernel == reader->no_stack))
		add_to_tally(&reader->account->incomplete, gap ? gap : "no stack", count);
	return true;
}

static bool read_lost(struct reader *reader, char **fields)
{
	enum { COUNT, REASON };
	uint64_t count;

	if (!parse_count(fields[COUNT], &count))
		return false;
	add_to_tally(&reader->account->lost, unescaped(fields[REASON]), count);
	return true;
}

static bool read_end(struct reader *reader, char **fields)
{
	(void)fields;
	reader->account->ended = true;
	return true;
}

static const struct record {
	const char *name;
	unsigned field_count;
	bool (*read)(struct reader *reader, char **fields);
} records[] = { { "node", 6, read_node },     { "sample", 6, read_sample },
		{ "root", 2, read_root },     { "unit", 5, read_unit },
		{ "period", 1, read_period }, { "kernel", 1, read_kernel },
		{ "lost", 2, read_lost },     { "progress", 1, read_progress },
		{ "end", 0, read_end } };

static bool read_line(struct reader *reader, char *line)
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

void sw_read_profile(FILE *in, struct sw_profile *profile, struct sw_profile_account *account)
{
	struct reader reader = { .profile = profile, .account = account, .namer.profile = profile };
	char *line = NULL;
	size_t capacity = 0;
	ssize_t size;

	reader.no_stack = define_node(&reader, "0");
	/* A last line without its newline was cut short, perhaps in the middle of a number. */
	for (uint64_t number = 1;
	     (size = getline(&line, &capacity, in)) > 0 && line[size - 1] == '\n'; number++) {
		line[size - 1] = 0;
		if (!read_line(&reader, line) && !account->damaged_lines++)
			account->first_damaged_line = number;
	}
	free(line);
	sw_unit_namer_deinit(&reader.namer);
	sw_interner_deinit(&reader.texts);
	sw_interner_deinit(&reader.unit_ids);
	sw_stack_tree_deinit(&reader.stacks);
	free(reader.units.items);
}
