/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/writers/tables.h"

#include "profile/merge.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What a row is about. Only a row of a line has the last two. */
struct subject {
	uint32_t name, kind, file, line;
};

struct frame {
	struct subject subject;
	bool inexact;
};

struct row {
	struct subject subject;
	uint64_t self[2], total[2]; /* in the profile, and in its base */
	uint64_t guessed;	    /* of the first total */
	const struct sw_profile_sample *last, *last_guess;
};

struct table {
	struct sw_interner subjects;
	SW_VECTOR(struct row) rows;
};

/* Goes through the samples, and gives each one's frames, outermost first. */
struct stacks {
	const struct sw_profile *profile;
	const struct sw_profile_sample *sample;
	size_t next;
	struct sw_profile_path path;
	SW_VECTOR(struct frame) frames;
};

/* A sample without frames is its thread's own. */
static bool next_stack(struct stacks *stacks)
{
	const struct sw_profile *profile = stacks->profile;

	if (stacks->next == profile->samples.count) {
		free(stacks->path.items);
		free(stacks->frames.items);
		return false;
	}
	stacks->sample = &profile->samples.items[stacks->next++];
	stacks->frames.count = 0;
	sw_read_profile_path(profile, stacks->sample, &stacks->path);
	for (size_t depth = 0; depth < stacks->path.count; depth++) {
		const struct sw_profile_location *location =
			sw_profile_location(profile, stacks->path.items[depth]);
		const uint32_t kind = sw_profile_object(profile, location->object)->kind;

		for (unsigned i = location->frame_count; i--;)
			*SW_PUSH(stacks->frames) = (struct frame){ { location->frames[i].function,
								     kind, location->frames[i].file,
								     location->frames[i].line },
								   location->inexact };
	}
	if (!stacks->frames.count)
		*SW_PUSH(stacks->frames) =
			(struct frame){ .subject = { stacks->sample->thread, SW_CODE_NOTE, 0, 0 } };
	return true;
}

static struct frame without_line(struct frame frame)
{
	frame.subject.file = frame.subject.line = 0;
	return frame;
}

static void count_frame(struct table *table, const struct sw_profile_sample *sample,
			struct frame frame, bool is_leaf)
{
	const uint32_t number = sw_intern(&table->subjects, &frame.subject, sizeof(frame.subject));
	struct row *row;

	if (number == table->rows.count)
		*SW_PUSH(table->rows) = (struct row){ .subject = frame.subject };
	row = &table->rows.items[number];
	row->self[sample->is_base] += is_leaf ? sample->weight : 0;
	row->total[sample->is_base] += row->last == sample ? 0 : sample->weight;
	row->last = sample;
	if (frame.inexact && !sample->is_base && row->last_guess != sample) {
		row->guessed += sample->weight;
		row->last_guess = sample;
	}
}

/* In percent: a share or, beside a base, its change. */
static double figure(const struct sw_profile *profile, const uint64_t weights[2])
{
	return 100 *
	       (sw_share(weights[0], profile->weight) - sw_share(weights[1], profile->base_weight));
}

struct order {
	const struct sw_profile *profile;
	bool is_by_total;
};

static int by_figures(const void *left_row, const void *right_row, void *context)
{
	const struct row *left = left_row, *right = right_row;
	const struct order *order = context;
	const struct sw_profile *profile = order->profile;
	const int by_self =
		SW_COMPARE(fabs(figure(profile, right->self)), fabs(figure(profile, left->self)));
	const int by_total =
		SW_COMPARE(fabs(figure(profile, right->total)), fabs(figure(profile, left->total)));

	if (by_total && (order->is_by_total || !by_self))
		return by_total;
	if (by_self)
		return by_self;
	if (left->subject.name == right->subject.name)
		return SW_COMPARE(left->subject.line, right->subject.line);
	return strcmp(sw_profile_text(profile, left->subject.name),
		      sw_profile_text(profile, right->subject.name));
}

static void put_share(const struct sw_profile *profile, const uint64_t weights[2], FILE *out)
{
	fprintf(out, "%7.2f%%", 100 * sw_share(weights[0], profile->weight));
	if (profile->base_weight)
		fprintf(out, " %+7.2f", figure(profile, weights));
}

static void put_row(const struct sw_profile *profile, const struct row *row, FILE *out)
{
	put_share(profile, row->self, out);
	put_share(profile, row->total, out);
	fputs("  ", out);
	if (row->subject.file)
		fprintf(out, "%s:%" PRIu32 " in ", sw_profile_text(profile, row->subject.file),
			row->subject.line);
	fputs(sw_profile_text(profile, row->subject.name), out);
	fputs(row->subject.kind == SW_CODE_KERNEL ? "  [kernel]"
	      : row->subject.kind == SW_CODE_JIT  ? "  [JIT]"
						  : "",
	      out);
	if (row->guessed)
		fprintf(out, "  [inexact in %.2f%%]",
			100 * sw_share(row->guessed, profile->weight));
	if (profile->base_weight && !row->total[0] != !row->total[1])
		fputs(row->total[0] ? "  [new]" : "  [gone]", out);
	fputc('\n', out);
}

static void free_table(struct table *table)
{
	sw_interner_deinit(&table->subjects);
	free(table->rows.items);
}

/* Frees the table. */
static void print_table(struct table *table, struct order order, const char *heading, size_t rows,
			FILE *out)
{
	const char *change = order.profile->base_weight ? "  CHANGE" : "";

	if (table->rows.count) {
		qsort_r(table->rows.items, table->rows.count, sizeof(struct row), by_figures,
			&order);
		fprintf(out, "    SELF%s   TOTAL%s  %s\n", change, change, heading);
	}
	for (size_t i = 0; i < table->rows.count && i < rows; i++)
		put_row(order.profile, &table->rows.items[i], out);
	if (table->rows.count > rows)
		fprintf(out, "%*s  and %zu more\n", *change ? 32 : 16, "",
			table->rows.count - rows);
	free_table(table);
}

void sw_print_functions(const struct sw_profile *profile, size_t rows, FILE *out)
{
	struct stacks stacks = { .profile = profile };
	struct table table = { 0 };

	while (next_stack(&stacks))
		for (size_t i = 0; i < stacks.frames.count; i++)
			count_frame(&table, stacks.sample, without_line(stacks.frames.items[i]),
				    i + 1 == stacks.frames.count);
	print_table(&table, (struct order){ profile, false }, "FUNCTION", rows, out);
}

/* For each text of the profile, whether it matches. To free. */
static bool *match_texts(const struct sw_profile *profile, const char *pattern)
{
	bool *matches = sw_calloc(profile->texts.count, sizeof(*matches));

	for (uint32_t i = 0; i < profile->texts.count; i++)
		matches[i] = sw_name_matches(pattern, sw_profile_text(profile, i));
	return matches;
}

/* A caller's own share is that of the function's own time which it has led to. */
bool sw_print_neighbours(const struct sw_profile *profile, const char *function, size_t rows,
			 FILE *out)
{
	struct table itself = { 0 }, callers = { 0 }, callees = { 0 };
	bool *matches = match_texts(profile, function), is_found;
	struct stacks stacks = { .profile = profile };

	while (next_stack(&stacks)) {
		const struct frame *frames = stacks.frames.items;
		const size_t count = stacks.frames.count;

		for (size_t i = 0; i < count; i++) {
			if (!matches[frames[i].subject.name])
				continue;
			count_frame(&itself, stacks.sample, without_line(frames[i]),
				    i + 1 == count);
			if (i > 0)
				count_frame(&callers, stacks.sample, without_line(frames[i - 1]),
					    i + 1 == count);
			if (i + 1 < count)
				count_frame(&callees, stacks.sample, without_line(frames[i + 1]),
					    i + 2 == count);
		}
	}
	free(matches);
	is_found = itself.rows.count;
	print_table(&itself, (struct order){ profile, true }, "FUNCTION", rows, out);
	print_table(&callers, (struct order){ profile, true }, "CALLER", rows, out);
	print_table(&callees, (struct order){ profile, true }, "CALLEE", rows, out);
	return is_found;
}

bool sw_print_lines(const struct sw_profile *profile, const char *function, size_t rows, FILE *out)
{
	bool *matches = match_texts(profile, function), is_found, has_lines = false;
	struct stacks stacks = { .profile = profile };
	struct table table = { 0 };

	while (next_stack(&stacks)) {
		for (size_t i = 0; i < stacks.frames.count; i++) {
			const struct frame frame = stacks.frames.items[i];

			if (!matches[frame.subject.name])
				continue;
			count_frame(&table, stacks.sample, frame, i + 1 == stacks.frames.count);
			has_lines |= frame.subject.file != 0;
		}
	}
	free(matches);
	is_found = table.rows.count;
	print_table(&table, (struct order){ profile, true },
		    has_lines ? "LINE" : "FUNCTION (the profile has no lines of it)", rows, out);
	return is_found;
}
