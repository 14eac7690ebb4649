/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "judge.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

#define MAX_FINDINGS 2048

static struct finding {
	const char *kind, *reason;
	char place[256], callee[256];
	unsigned long count;
} findings[MAX_FINDINGS];
static unsigned finding_count;

static unsigned long method_counts[SW_METHOD_COUNT], checked_sps;

/* Frames count from the first guess on: those before it say nothing of the fallback. */
static struct score {
	unsigned long stacks, right, true_frames, reported, found, work, most_work;
} scores[MAX_OBJECTS], score_without_any, score_with_all;

static const char *place_of(const struct stack *stack, unsigned frame)
{
	return place_name(sw_frame_site(stack->pcs[frame], stack->marks[frame]));
}

static bool is_same_finding(const struct finding *a, const struct finding *b)
{
	return a->kind == b->kind && a->reason == b->reason && !strcmp(a->place, b->place) &&
	       !strcmp(a->callee, b->callee);
}

static void record(const char *kind, const char *reason, unsigned frame, const struct stack *truth,
		   const struct stack *walked)
{
	struct finding new = { .kind = kind, .reason = reason }, *finding = findings;

	snprintf(new.place, sizeof(new.place), "%s", place_of(walked, frame));
	snprintf(new.callee, sizeof(new.callee), "%s", frame ? place_of(walked, frame - 1) : "");
	while (finding < findings + finding_count && !is_same_finding(finding, &new))
		finding++;
	if (finding == findings + MAX_FINDINGS)
		errx(1, "too many findings");
	if (!finding->count) {
		findings[finding_count++] = new;
		printf("# %s at %s\n", kind, new.place);
		print_stack("expected", truth);
		print_stack("walked", walked);
	}
	finding->count++;
}

static unsigned count_exact(const struct stack *stack)
{
	unsigned count = 0;

	while (count < stack->count && !(stack->marks[count] & SW_MARK_INEXACT))
		count++;
	return count;
}

static unsigned common_prefix(const struct stack *a, const struct stack *b, unsigned mark_mask)
{
	unsigned count = 0;

	while (count < a->count && count < b->count && a->pcs[count] == b->pcs[count] &&
	       !((a->marks[count] ^ b->marks[count]) & mark_mask))
		count++;
	return count;
}

/* Returns how many frames are exact and true, or 0 if an exact one is false. */
static unsigned judge_exact_frames(const struct stack *truth, const struct stack *walked)
{
	unsigned agreed = common_prefix(truth, walked, SW_MARK_EXACT_PC),
		 exact = count_exact(walked);

	if (agreed >= exact)
		return exact;
	record("false", "", agreed - 1, truth, walked);
	return 0;
}

void judge_tables(const struct stack *truth)
{
	static struct stack general, hot;
	unsigned agreed, exact;

	tracee_walk((struct walk_options){ .cached = false }, &general);
	tracee_walk((struct walk_options){ .cached = true }, &hot);
	agreed = common_prefix(&general, &hot, ~0U);
	if (agreed != general.count || agreed != hot.count || general.status != hot.status)
		record("differs", "", agreed - 1, &general, &hot);
	exact = judge_exact_frames(truth, &general);
	if (exact && exact < truth->count)
		record("short", sw_stop_text(general.status), exact - 1, truth, &general);
	for (unsigned i = 0; i < exact; i++) {
		method_counts[general.marks[i] & SW_MARK_METHOD]++;
		if (i < agreed && general.sps[i] != hot.sps[i])
			record("differs", "sp", i, &general, &hot);
		if (!i || !truth->sps[i] || !general.sps[i])
			continue;
		checked_sps++;
		if (general.sps[i] != truth->sps[i])
			record("sp", "", i - 1, truth, &general);
	}
}

/* The longest common subsequence, so that a frame out of order or repeated counts as false. */
static unsigned count_common(const struct stack *a, const struct stack *b, unsigned first)
{
	unsigned lengths[MAX_DEPTH + 1] = { 0 };

	for (unsigned i = first; i < a->count; i++) {
		for (unsigned j = first, diagonal = 0; j < b->count; j++) {
			unsigned above = lengths[j + 1];

			if (a->pcs[i] == b->pcs[j])
				lengths[j + 1] = diagonal + 1;
			else if (lengths[j] > above)
				lengths[j + 1] = lengths[j];
			diagonal = above;
		}
	}
	return lengths[b->count];
}

/* Wrong CFI can end a walk where no guess is tried. judge_tables has counted that. */
static bool ends_as_with_tables(const struct stack *walked, const struct stack *truth)
{
	static struct stack with_tables;

	if (walked->count >= truth->count || walked->guess_work)
		return false;
	tracee_walk((struct walk_options){ .may_guess = true }, &with_tables);
	return with_tables.count == walked->count && with_tables.status == walked->status;
}

static void score_without(sw_u64 hidden, struct score *score, const struct stack *truth,
			  bool show_mistakes)
{
	static struct stack walked;
	unsigned exact, found;

	tracee_walk((struct walk_options){ .may_guess = true, .hidden = hidden }, &walked);
	exact = judge_exact_frames(truth, &walked);
	if (!exact || (hidden && ends_as_with_tables(&walked, truth)))
		return;
	found = count_common(truth, &walked, exact);
	score->stacks++;
	score->true_frames += truth->count - exact;
	score->reported += walked.count - exact;
	score->found += found;
	score->work += walked.guess_work;
	if (walked.guess_work > score->most_work)
		score->most_work = walked.guess_work;
	if (walked.count == truth->count && exact + found == truth->count) {
		score->right++;
	} else if (show_mistakes) {
		unsigned last = common_prefix(truth, &walked, 0) - 1;

		printf("# guessed wrongly at %s\n", place_of(truth, last));
		print_stack("expected", truth);
		print_stack("walked", &walked);
	}
}

void judge_fallback(const struct stack *truth, bool show_mistakes)
{
	sw_u64 present = 0;

	for (unsigned i = 0; i < truth->count; i++) {
		const struct mapping *mapping = tracee_mapping(truth->pcs[i]);

		if (mapping && mapping->object)
			present |= 1ULL << (mapping->object - tracee.objects);
	}
	for (unsigned i = 0; i < tracee.object_count; i++)
		if (present >> i & 1)
			score_without(1ULL << i, &scores[i], truth, show_mistakes);
	score_without(ALL_OBJECTS, &score_without_any, truth, show_mistakes);
}

void judge_guesses(const struct stack *truth, bool show_mistakes)
{
	score_without(0, &score_with_all, truth, show_mistakes);
}

static void print_score(const char *name, const struct score *score)
{
	if (score->stacks)
		printf("hidden {%s} stacks %lu right %lu true %lu reported %lu found %lu work %lu "
		       "most_work %lu\n",
		       name, score->stacks, score->right, score->true_frames, score->reported,
		       score->found, score->work, score->most_work);
}

void print_verdicts(void)
{
	for (unsigned i = 0; i < finding_count; i++)
		printf("%s {%s} %lu {%s} {%s}\n", findings[i].kind, findings[i].place,
		       findings[i].count, findings[i].reason, findings[i].callee);
	printf("sps %lu\n", checked_sps);
	for (unsigned method = 0; method < SW_METHOD_COUNT; method++)
		printf("method %s %lu\n", sw_method_text(method), method_counts[method]);
	for (unsigned i = 0; i < tracee.object_count; i++)
		print_score(tracee.objects[i].name, &scores[i]);
	print_score("none", &score_with_all);
	print_score("all", &score_without_any);
}
