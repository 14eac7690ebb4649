/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/account.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define REPORTS_PER_LOG_LINE 10

static unsigned progress_reports;

void sw_tally_add(struct sw_tally *tally, const char *reason, uint64_t count)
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

static void print_share(const char *reason, uint64_t count, uint64_t total)
{
	/* Rounded down, so that only all of them read as 100%. */
	unsigned tenths = (unsigned)((long double)count * 1000 / (long double)total);

	fprintf(stderr, "  %3u.%u%% ", tenths / 10, tenths % 10);
	sw_put_text(stderr, reason);
	fprintf(stderr, " (%" PRIu64 ")\n", count);
}

void sw_print_account(const struct sw_profile_account *account, uint64_t taken)
{
	const struct sw_tally *lost = &account->lost, *incomplete = &account->incomplete;

	fprintf(stderr, "stapwind: %" PRIu64 " samples taken, %" PRIu64 " lost", taken,
		lost->total);
	for (uint32_t i = 0; i < lost->counts.count; i++) {
		fputs(i ? ", " : " (", stderr);
		sw_put_text(stderr, sw_interned(&lost->reasons, i));
		fprintf(stderr, ": %" PRIu64, lost->counts.items[i]);
	}
	fputs(lost->counts.count ? ")\n" : "\n", stderr);
	if (!taken)
		return;
	print_share("whole stacks", taken - incomplete->total, taken);
	for (uint32_t i = 0; i < incomplete->counts.count; i++)
		print_share(sw_interned(&incomplete->reasons, i), incomplete->counts.items[i],
			    taken);
}

void sw_show_progress(uint64_t taken)
{
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "stapwind: %" PRIu64 " samples so far; Ctrl-C ends\r", taken);
	else if (progress_reports % REPORTS_PER_LOG_LINE == 0)
		fprintf(stderr, "stapwind: %" PRIu64 " samples so far\n", taken);
	progress_reports++;
}

void sw_end_progress(void)
{
	if (progress_reports && isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}
