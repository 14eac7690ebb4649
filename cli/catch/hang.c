/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/hang.h"

#include "cli/catch/small_core.h"
#include "snapshot/print.h"
#include "util/message.h"
#include "util/text.h"

#include <dirent.h>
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
		if (core->layout->slots[i] != core->layout->pc_slot)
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

/* In a container, the process has a /tmp and an id of its own. */
static void read_own_perf_map(struct sw_core_process *process, const struct sw_live_process *live)
{
	if (!live->root)
		return;
	sw_jit_names_deinit(&process->jit);
	sw_jit_names_init(&process->jit, live->root,
			  (uint64_t)sw_process_status(live->id, "NStgid"));
}

static bool print_threads(struct sw_core_process *process, const struct sw_small_core *core)
{
	bool is_whole;

	sw_core_process_init(process);
	read_own_perf_map(process, &core->process);
	sw_core_print(process, &sw_core_text_printer);
	for (size_t i = 0; i < process->core.threads.count; i++)
		print_registers(&process->core, &process->core.threads.items[i]);
	for (uint32_t i = 0; i < process->problems.count; i++)
		print_problem(sw_interned(&process->problems, i));
	for (size_t i = 0; i < core->threads.count; i++)
		if (!core->threads.items[i].is_stopped)
			printf("Incomplete: thread %d waits in the kernel, and did not stop\n",
			       core->threads.items[i].id);
	is_whole = !process->problems.count && process->core.threads.count == core->threads.count;
	sw_core_process_deinit(process);
	return is_whole;
}

static bool print_report(pid_t pid)
{
	struct sw_core_process process = { 0 };
	struct sw_small_core core;
	char *problem = sw_small_core_take(&core, pid);
	bool is_whole = false;

	if (!problem) {
		char *path = sw_path_of_descriptor(core.fd);

		problem = sw_core_file_open(&process.core, path);
		is_whole = !problem && print_threads(&process, &core);
		sw_core_file_close(&process.core);
		free(path);
	}
	if (problem)
		sw_fail("process %d: %s", pid, problem);
	else if (!is_whole)
		sw_fail("process %d: the report is incomplete, and its end says why", pid);
	free(problem);
	sw_small_core_deinit(&core);
	return is_whole;
}

/* In a child, because only a tracer's end lets go of a thread that has yet to stop. */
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
		DIR *processes = opendir("/proc");

		for (struct dirent *entry; processes && (entry = readdir(processes));) {
			pid_t other = (pid_t)strtol(entry->d_name, NULL, 10);

			/* A zombie has no table of descriptors, and nothing to report. */
			if (other && other != spared &&
			    sw_process_status(other, "PPid") == family.items[i] &&
			    (sw_process_status(other, "FDSize") ||
			     sw_process_status(other, "Threads") > 1))
				*SW_PUSH(family) = other;
		}
		if (processes)
			closedir(processes);
	}
	for (size_t i = 0; i < family.count; i++)
		is_whole &= report(family.items[i], seconds, log);
	free(family.items);
	return is_whole;
}
