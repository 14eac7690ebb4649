/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Steps an ARM program under qemu-user and checks the core's walks. See stepper/judge.h. */
#include <elf.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../stepper/judge.h"
#include "../stepper/truth.h"
#include "remote.h"
#include "runtime/unwind/cpu/machines.h"

static const char usage[] =
	"usage: emulated [-v] [-V] [-n STOPS] [-f EVERY] arm|aarch64 PROGRAM [ARGUMENT...]\n"
	"  -v  show each stack that is guessed wrongly\n"
	"  -V  the same without any table\n"
	"  -n  end after so many stops\n"
	"  -f  hide tables at one stop in so many\n"
	"It makes a socket in the current folder. Set QEMU_LD_PREFIX for a dynamic program.";

static struct stack truth;

int main(int argc, char **argv)
{
	unsigned long stops = 0, limit = ~0UL, interval = 1;
	bool shows_guesses = false, shows_fallback = false;
	char socket[32];

	for (int option; (option = getopt(argc, argv, "+vVn:f:")) != -1;) {
		shows_guesses |= option == 'v';
		shows_fallback |= option == 'V';
		if (option == 'n' || option == 'f')
			*(option == 'n' ? &limit : &interval) = strtoul(optarg, NULL, 0);
		if (option == '?')
			errx(2, "%s", usage);
	}
	if (argc - optind < 2 || !interval)
		errx(2, "%s", usage);
	tracee_stay_on_this_cpu();
	snprintf(socket, sizeof(socket), "stub.%d", getpid());
	remote_start(sw_cpu_for_machine(strcmp(argv[optind], "arm") ? EM_AARCH64 : EM_ARM), socket,
		     argv + optind + 1);
	if (remote_run_to(tracee_entry_point() & ~1ULL) != REMOTE_TRAP)
		errx(1, "the program did not reach its entry point");
	tracee_read_maps();
	do {
		truth_stack(&truth);
		judge_tables(&truth);
		/* The entry point has no caller to find. */
		if (truth.count > 1)
			judge_guesses(&truth, shows_guesses);
		if (truth.count > 1 && stops % interval == 0)
			judge_fallback(&truth, shows_fallback);
	} while (++stops < limit && truth_step());
	printf("stops %lu\n", stops);
	print_verdicts();
	return 0;
}
