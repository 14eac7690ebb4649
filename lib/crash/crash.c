/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The report comes from a copy of the process, where no other thread changes memory and where a
 * second fault or a hang costs only the report. If there can be no copy, it comes without names.
 */
#include "lib/crash/crash.h"
#include "lib/process/image.h"
#include "lib/process/memory.h"
#include "lib/stapwind.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_FRAMES (1 << 20)
/* Of a deep stack, only its two ends are shown. */
#define INNER_FRAMES 100
#define OUTER_FRAMES 28
#define NAMING_SECONDS 30
#define REPORT_SECONDS 40

struct output {
	int fd;
	unsigned size;
	char bytes[256];
};

struct report {
	int count;
	struct sw_mapping mapping;
	char path[PATH_MAX];
	struct stapwind_frame *frames;
};

static void put_char(struct output *out, char byte)
{
	out->bytes[out->size++] = byte;
	if (byte != '\n' && out->size < sizeof(out->bytes))
		return;
	for (long done = 0, written = 1; done < (long)out->size && written > 0; done += written)
		written = sw_syscall(SYS_write, out->fd, (long)(out->bytes + done),
				     (long)out->size - done, 0);
	out->size = 0;
}

static void put(struct output *out, const char *text)
{
	while (*text)
		put_char(out, *text++);
}

static void put_number(struct output *out, const char *before, sw_u64 value, unsigned base,
		       unsigned width)
{
	char digits[24];
	unsigned count = 0;

	put(out, before);
	for (; value || count < width; value /= base)
		digits[count++] = "0123456789abcdef"[value % base];
	while (count)
		put_char(out, digits[--count]);
}

static void put_heading(struct output *out, const struct sw_crash *crash, long thread, long process)
{
	const siginfo_t *info = crash->info;

	put(out, "stapwind: ");
	put(out, crash->signal_name);
	if (info->si_code > 0 && info->si_code != SI_KERNEL)
		put_number(out, " at address 0x", sw_address(info->si_addr), 16, 1);
	put_number(out, " in thread ", (sw_u64)thread, 10, 1);
	put_number(out, " of process ", (sw_u64)process, 10, 1);
	put(out, "\n");
}

/* Gives a frame's address as linked, its build-id, and in report->path its object. */
static sw_addr locate(struct report *report, const struct stapwind_frame *frame,
		      struct sw_range *id)
{
	sw_addr pc = sw_address(frame->pc), site = pc - !(frame->flags & STAPWIND_FRAME_EXACT_PC);
	struct sw_image image;

	*id = (struct sw_range){ 0 };
	*report->path = 0;
	if (!sw_image_at(site, &image) || !sw_image_read_headers(&image))
		return pc;
	sw_find_mapping(site, &report->mapping, report->path, sizeof(report->path));
	*id = sw_image_build_id(&image);
	return pc - image.bias;
}

static int next_shown(const struct report *report, int index)
{
	bool skips = index + 1 == INNER_FRAMES && report->count > INNER_FRAMES + OUTER_FRAMES;

	return skips ? report->count - OUTER_FRAMES : index + 1;
}

static void put_frames_to_name(struct output *out, struct report *report)
{
	for (int i = 0; i < report->count; i = next_shown(report, i)) {
		const struct stapwind_frame *frame = &report->frames[i];
		struct sw_range id;

		put_number(out, "", (unsigned)i, 16, 1);
		put_number(out, " ", sw_address(frame->pc), 16, 1);
		put_number(out, " ", frame->flags, 16, 1);
		put_number(out, " ", locate(report, frame, &id), 16, 1);
		put(out, id.size ? " " : " -");
		for (sw_addr at = id.start; at < id.start + id.size; at++)
			put_number(out, "", *(const sw_u8 *)sw_pointer(at), 16, 2);
		put(out, " ");
		put(out, report->path);
		put(out, "\n");
	}
}

static void put_bare_frames(struct output *out, struct report *report)
{
	for (int i = 0, last = -1; i < report->count; last = i, i = next_shown(report, i)) {
		const struct stapwind_frame *frame = &report->frames[i];
		struct sw_range id;
		sw_addr address = locate(report, frame, &id);

		if (i != last + 1) {
			put_number(out, "... ", (unsigned)(i - last - 1), 10, 1);
			put(out, " frames left out\n");
		}
		put_number(out, "#", (unsigned)i, 10, 1);
		put(out, i < 10 ? "   " : i < 100 ? "  " : " ");
		put_number(out, "0x", sw_address(frame->pc), 16, 2 * sizeof(void *));
		put(out, *report->path ? " " : " ??");
		put(out, report->path);
		if (*report->path)
			put_number(out, "+0x", address, 16, 1);
		put(out, frame->flags & STAPWIND_FRAME_INEXACT ? " (inexact)\n" : "\n");
	}
}

/* Unlike fork(), it runs no handlers and takes none of the allocator's locks. */
static long copy_process(void)
{
	long child = sw_syscall(SYS_clone, 0, 0, 0, 0);

	/* An emulator may insist on the signal that tells of a child's end. */
	return child == -EINVAL ? sw_syscall(SYS_clone, SIGCHLD, 0, 0, 0) : child;
}

static bool ends_well(long child)
{
	int status = -1;

	while (sw_syscall(SYS_wait4, child, (long)&status, __WALL, 0) == -EINTR)
		;
	return !status;
}

static void limit_time(unsigned seconds)
{
	sigset_t alarm_signal;

	sigemptyset(&alarm_signal);
	sigaddset(&alarm_signal, SIGALRM);
	signal(SIGALRM, SIG_DFL);
	sigprocmask(SIG_UNBLOCK, &alarm_signal, NULL);
	alarm(seconds);
}

/* Passes no environment: ours may be damaged, and would preload this library. */
static void execute_namer(const char *command, int input, int output)
{
	const char *const arguments[] = { "stapwind", SW_NAMING_COMMAND, NULL };
	const char *const environment[] = { NULL };

	input = fcntl(input, F_DUPFD, STDERR_FILENO + 1);
	output = fcntl(output, F_DUPFD, STDERR_FILENO + 1);
	limit_time(NAMING_SECONDS);
	if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
		sw_syscall(SYS_execve, (long)command, (long)arguments, (long)environment, 0);
	sw_syscall(SYS_exit_group, 1, 0, 0, 0);
}

static bool put_named_frames(const struct sw_crash *crash, struct report *report)
{
	int ends[2];
	long namer;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	signal(SIGCHLD, SIG_DFL);
	namer = copy_process();
	if (!namer)
		execute_namer(crash->command, ends[0], crash->fd);
	sw_syscall(SYS_close, ends[0], 0, 0, 0);
	if (namer > 0)
		put_frames_to_name(&(struct output){ .fd = ends[1] }, report);
	sw_syscall(SYS_close, ends[1], 0, 0, 0);
	return namer > 0 && ends_well(namer);
}

static void put_stack(struct output *out, const struct sw_crash *crash, bool with_names)
{
	/* One thread reports at a time. These serve when the address space has run out. */
	static struct stapwind_frame few_frames[INNER_FRAMES];
	static struct report report;
	struct stapwind_frame *frames = sw_map_zeroes(MAX_FRAMES * sizeof(*frames));
	enum stapwind_stop stop;

	report.frames = frames ? frames : few_frames;
	report.count =
		stapwind_walk(crash->context, report.frames, frames ? MAX_FRAMES : INNER_FRAMES,
			      STAPWIND_WALK_GUESS, &stop);
	if (!with_names || !put_named_frames(crash, &report))
		put_bare_frames(out, &report);
	put(out, "End of stack: ");
	put(out, stapwind_stop_text(stop));
	put(out, "\n");
	if (frames)
		sw_unmap(frames, MAX_FRAMES * sizeof(*frames));
}

/* A write to a pipe that nobody reads must not change the signal that the program dies of. */
static void discard_broken_pipe(void)
{
	const long no_time[2] = { 0 };
	const sw_u64 signals = 1ULL << (SIGPIPE - 1);

	sw_syscall(SYS_rt_sigtimedwait, (long)&signals, 0, (long)no_time, sizeof(signals));
}

void sw_report_crash(const struct sw_crash *crash)
{
	long thread = sw_syscall(SYS_gettid, 0, 0, 0, 0),
	     process = sw_syscall(SYS_getpid, 0, 0, 0, 0);
	struct output out = { .fd = crash->fd };
	long copy = copy_process();

	if (copy > 0) {
		ends_well(copy);
		return;
	}
	if (!copy) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
		limit_time(REPORT_SECONDS);
	}
	put_heading(&out, crash, thread, process);
	put_stack(&out, crash, !copy);
	if (!copy)
		sw_syscall(SYS_exit_group, 0, 0, 0, 0);
	discard_broken_pipe();
}
