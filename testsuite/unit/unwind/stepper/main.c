/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Runs a program under ptrace and checks the core's walks of it. judge.h describes the output. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <unistd.h>

#include "judge.h"
#include "truth.h"

#define SAMPLE_MICROSECONDS 300

static const char usage[] =
	"usage: stepper [-e] [-s] [-v] [-n STOPS] [-f EVERY] PROGRAM [ARGUMENT...]\n"
	"  -e  start at the program's entry point, after the dynamic linker\n"
	"  -s  stop on a timer, not at each instruction; the tables then give the truth\n"
	"  -v  show each stack that the fallback gets wrong\n"
	"  -n  end after so many stops\n"
	"  -f  measure the fallback at one stop in so many";

static struct {
	bool from_entry, samples, show_mistakes;
	unsigned long limit, fallback_interval;
} options = { .limit = ~0UL, .fallback_interval = 1 };

static struct stack truth;

static unsigned long step_through(void)
{
	unsigned long stops = 0;

	do {
		truth_stack(&truth);
		judge_tables(&truth);
		if (stops % options.fallback_interval == 0)
			judge_fallback(&truth, options.show_mistakes);
	} while (++stops < options.limit && truth_step());
	return stops;
}

static bool run_to_next_sample(void)
{
	int signal;

	tracee_resume(PTRACE_CONT, 0);
	usleep(SAMPLE_MICROSECONDS);
	tgkill(tracee.pid, tracee.pid, SIGSTOP);
	while ((signal = tracee_wait()) && signal != SIGSTOP)
		tracee_resume(PTRACE_CONT, signal);
	return signal;
}

static unsigned long sample(void)
{
	unsigned long stops = 0;

	while (stops < options.limit && run_to_next_sample()) {
		tracee_read_maps();
		tracee_walk((struct walk_options){ .cached = false }, &truth);
		if (truth.status == SW_STOP_COMPLETE) {
			judge_fallback(&truth, options.show_mistakes);
			stops++;
		}
	}
	return stops;
}

int main(int argc, char **argv)
{
	for (int option; (option = getopt(argc, argv, "+esvn:f:")) != -1;) {
		options.from_entry |= option == 'e';
		options.samples |= option == 's';
		options.show_mistakes |= option == 'v';
		if (option == 'n')
			options.limit = strtoul(optarg, NULL, 0);
		if (option == 'f')
			options.fallback_interval = strtoul(optarg, NULL, 0);
		if (option == '?')
			errx(2, "%s", usage);
	}
	if (optind == argc || !options.fallback_interval)
		errx(2, "%s", usage);
	if (!options.samples)
		tracee_stay_on_this_cpu();
	tracee_start(argv + optind);
	if (options.from_entry)
		tracee_run_to_entry();
	printf("stops %lu\n", options.samples ? sample() : step_through());
	print_verdicts();
	return 0;
}
