/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Spends a second of CPU time in one place. */
#include "mark.h"

#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

FRAME __attribute__((noreturn)) void spins(void)
{
	for (;;)
		STAY();
}

int main(void)
{
	struct itimerval second = { .it_value = { .tv_sec = 1 } };

	signal(SIGVTALRM, _exit);
	setitimer(ITIMER_VIRTUAL, &second, NULL);
	spins();
}
