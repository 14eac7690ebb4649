/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/hang.h"

#include "snapshot/live/small_core.h"
#include "snapshot/print.h"
#include "util/message.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define REGISTERS_IN_LINE 4

static void print_register(const struct sw_cpu *cpu, unsigned place, const char *name,
			   sw_addr value)
{
	printf("%s%5s 0x%0*llx", place % REGISTERS_IN_LINE ? "" : "\n", name, 2 * cpu->word_size,
	       value);
}

/* As in a crash report. */
static void print_registers(const struct sw_core_file *core, const struct sw_core_thread *thread)
{
	const struct sw_cpu *cpu = core->cpu;
	unsigned count = 0;

	printf("\nRegisters of thread %" PRIu32 ":", thread->tid);
	print_register(cpu, count++, "pc", thread->registers.pc);
	for (unsigned i = 0; i < cpu->register_count; i++)
		if (core->layout->slots[i] != core->layout->pc_slot &&
		    sw_register_known(&thread->registers, i))
			print_register(cpu, count++, cpu->register_names[i],
				       thread->registers.values[i]);
	putchar('\n');
}

static void print_problem(const char *problem)
{
	fputs("Incomplete: ", stdout);
	sw_put_text(stdout, problem);
	putchar('\n');
}

static bool print_report(pid_t pid)
{
	struct sw_small_core core;
	char *problem = sw_small_core_take(&core, pid);
	struct sw_core_process *process = &core.dumped;
	bool is_whole;

	/* A crash report has neither names nor states. */
	for (size_t i = 0; !problem && i < process->core.threads.count; i++)
		process->core.threads.items[i].task = NULL;
	if (!problem)
		sw_core_print(process, &sw_core_text_printer, false);
	for (size_t i = 0; !problem && i < process->core.threads.count; i++)
		print_registers(&process->core, &process->core.threads.items[i]);
	for (uint32_t i = 0; i < process->problems.count; i++)
		print_problem(sw_interned(&process->problems, i));
	is_whole = !problem && !process->problems.count;
	if (problem)
		sw_fail("process %d: %s", pid, problem);
	else if (!is_whole)
		sw_fail("process %d: the report is incomplete, and its end says why", pid);
	free(problem);
	sw_small_core_deinit(&core);
	return is_whole;
}

/* In a child, so that the report can be gathered from its output and added in one piece. */
static bool report(pid_t pid, unsigned seconds, const struct sw_log *log)
{
	int text = memfd_create("report", MFD_CLOEXEC), status = -1;
	pid_t child = text < 0 ? -1 : fork();
	off_t heading = 0;
	bool is_added;

	if (!child) {
		dup2(text, STDOUT_FILENO);
		if (seconds)
			heading = printf(
				"stapwind: process %d still runs, %u s after the command began\n",
				pid, seconds);
		status = !print_report(pid);
		if (fflush(stdout) || (ftello(stdout) == heading && ftruncate(text, 0)))
			status = sw_fail("process %d: %s", pid, strerror(errno));
		_exit(status);
	}
	if (child < 0 || waitpid(child, &status, 0) != child)
		sw_fail("process %d: %s", pid, strerror(errno));
	else if (WIFSIGNALED(status))
		sw_fail("process %d: the report was cut short: %s", pid,
			strsignal(WTERMSIG(status)));
	is_added = WIFEXITED(status) && sw_log_add(log, text);
	if (text >= 0)
		close(text);
	return is_added && !status;
}

bool sw_report_hang(pid_t pid, const struct sw_log *log)
{
	signal(SIGCHLD, SIG_DFL);
	return report(pid, 0, log);
}

bool sw_report_hung_family(pid_t pid, pid_t spared, unsigned seconds, const struct sw_log *log)
{
	SW_VECTOR(pid_t) family = { 0 };
	bool is_whole = true;

	*SW_PUSH(family) = pid;
	for (size_t i = 0; i < family.count; i++) {
		struct sw_thread_ids all = sw_list_processes();

		for (const pid_t *other = all.items; other < all.items + all.count; other++)
			if (*other != spared &&
			    sw_process_status(*other, "PPid") == family.items[i] &&
			    sw_process_runs(*other))
				*SW_PUSH(family) = *other;
		free(all.items);
	}
	for (size_t i = 0; i < family.count; i++)
		is_whole &= report(family.items[i], seconds, log);
	free(family.items);
	return is_whole;
}
