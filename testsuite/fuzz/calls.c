/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * `stapwind calls report`, all but libbabeltrace2. The input is the number of a form and then
 * events, or the number after the last form and then a trace's files.
 */
#include "calls.h"

#include "cli/calls.h"
#include "cli/command.h"
#include "profile/profile.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OUTPUT "files/tmp/calls"

/* The command would take a failed assertion for libbabeltrace2's, and exit. */
sighandler_t __wrap_signal(int number, sighandler_t handler)
{
	(void)number, (void)handler;
	return SIG_DFL;
}

__typeof__(sw_profile_add_sample) __real_sw_profile_add_sample;

/* No time may drop out of a profile. */
bool __wrap_sw_profile_add_sample(struct sw_profile *profile, const struct sw_sample_owner *owner,
				  uint32_t stack, uint64_t count, uint64_t weight)
{
	assert(__real_sw_profile_add_sample(profile, owner, stack, count, weight));
	return true;
}

static void check_printable(struct input output, const struct trace_summary *trace)
{
	(void)trace;
	for (size_t i = 0; i < output.size; i++)
		assert(output.bytes[i] >= ' ' || output.bytes[i] == '\n' ||
		       output.bytes[i] == '\t');
}

static void check_tree(struct input output, const struct trace_summary *trace)
{
	check_printable(output, trace);
	assert(count_of("\n", output) > trace->entries + trace->gaps);
	assert(count_of("\n", output) > trace->exits + trace->gaps);
}

static void check_stacks(struct input output, const struct trace_summary *trace)
{
	check_printable(output, trace);
	assert(count_of("\n", output) == trace->entries + trace->exits + trace->gaps);
}

static void check_table(struct input output, const struct trace_summary *trace)
{
	size_t calls = 0;

	check_printable(output, trace);
	for (const char *line = (const char *)output.bytes; (line = strchr(line, '\n'));)
		calls += strtoul(++line, NULL, 10);
	assert(calls == trace->entries);
}

static void check_json(struct input output, const struct trace_summary *trace)
{
	size_t begun = count_of("\n{\"ph\":\"B\"", output);

	check_printable(output, trace);
	assert(begun == count_of("\n{\"ph\":\"E\"", output) && count_of("\n]}\n", output) == 1);
	assert(begun - count_of("{\"on the stack\":", output) + count_of("{\"entry\":", output) ==
	       trace->entries);
}

static void check_gzip(struct input output, const struct trace_summary *trace)
{
	(void)trace;
	assert(output.size > 2 && !memcmp(output.bytes, "\x1f\x8b", 2));
}

static const struct form {
	char *option, *file;
	void (*check)(struct input output, const struct trace_summary *trace);
} forms[] = {
	{ NULL, NULL, check_tree },
	{ "--stacks", NULL, check_stacks },
	{ "--table", NULL, check_table },
	{ "-o", OUTPUT ".json", check_json },
	{ "-o", OUTPUT ".folded", check_printable },
	{ "-o", OUTPUT ".svg", check_printable },
	{ "-o", OUTPUT ".html", check_printable },
	{ "-o", OUTPUT ".pb.gz", check_gzip },
};

static void report(const struct form *form, struct input input)
{
	const struct trace_summary trace = use_as_trace(input);
	char *arguments[] = { "calls", "trace", form->option, form->file, NULL };
	struct input output;
	int status;

	if (form->file)
		unlink(form->file);
	output = capture_output(sw_calls_report, arguments, &status);
	if (trace.is_damaged || !(trace.entries + trace.exits))
		assert(status == SW_EXIT_FAILURE);
	else
		assert(status == SW_EXIT_OK || trace.has_huge_times);
	assert(!form->file || (access(form->file, F_OK) == 0) == (status == SW_EXIT_OK));
	if (form->file && status == SW_EXIT_OK) {
		drop(output);
		output = read_output(form->file);
	}
	if (status == SW_EXIT_OK)
		form->check(output, &trace);
	drop(output);
}

void fuzz(struct input input)
{
	size_t number = take_number(&input, 1) % (SW_COUNT(forms) + 1);

	if (number < SW_COUNT(forms))
		report(&forms[number], input);
	else
		check_trace_files(input);
}
