/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/crash/report.h"
#include "lib/process/path.h"
#include "lib/walk/general.h"

#include <pthread.h>

#define MAX_FRAMES (1 << 20)
/* Of a deep stack, only its two ends are shown. */
#define INNER_FRAMES 100
#define OUTER_FRAMES 28
#define REGISTERS_IN_LINE 4
#define ADDRESS_DIGITS (2 * sizeof(void *))

/* Large enough for one write to hold a report, so that those of two processes do not mix. */
static struct {
	int fd;
	bool is_draft;
	unsigned size;
	char bytes[32 * 1024];
} out;

static struct {
	struct stapwind_frame *frames; /* null if none was taken */
	struct sw_guessed_outcome outcome;
	struct stapwind_frame few_frames[INNER_FRAMES]; /* when the address space has run out */
} stack;

/* The object of the frame that is being written. */
static struct {
	sw_addr start;
	struct sw_range build_id;
	struct sw_mapping scratch;
	char path[PATH_MAX];
} object;

static void flush(void)
{
	for (long done = 0, written = 1; done < (long)out.size && written > 0; done += written)
		written = sw_syscall(SYS_write, out.fd, (long)(out.bytes + done),
				     (long)out.size - done, 0);
	out.size = 0;
}

static void put_char(char byte)
{
	out.bytes[out.size++] = byte;
	if (out.size == sizeof(out.bytes))
		flush();
}

static void put(const char *text)
{
	while (*text)
		put_char(*text++);
}

static void put_number(const char *before, sw_u64 value, unsigned base, unsigned width)
{
	char digits[24];
	unsigned count = 0;

	put(before);
	for (; value || count < width; value /= base)
		digits[count++] = "0123456789abcdef"[value % base];
	while (count)
		put_char(digits[--count]);
}

/* A control character could end the line early, or upset a terminal. */
static void put_path(void)
{
	for (const char *at = object.path; *at; at++)
		if ((unsigned char)*at < ' ')
			put_number("\\x", (unsigned char)*at, 16, 2);
		else
			put_char(*at);
}

static void start_line(const char *text)
{
	put(out.is_draft ? SW_DRAFT_TEXT : "");
	put(text);
}

static void put_heading(const struct sw_crash *crash)
{
	const siginfo_t *info = crash->info;

	start_line("stapwind: ");
	put(crash->signal_name);
	if (info->si_code > 0 && info->si_code != SI_KERNEL)
		put_number(" at address 0x", sw_address(info->si_addr), 16, 1);
	put_number(" in thread ", (sw_u64)crash->thread, 10, 1);
	put_number(" of process ", (sw_u64)crash->process, 10, 1);
	put("\n");
}

/* Sets `object`, and gives the frame's address as linked. */
static sw_addr locate(const struct stapwind_frame *frame)
{
	sw_addr pc = sw_address(frame->pc), site = pc - !(frame->flags & STAPWIND_FRAME_EXACT_PC);
	struct sw_image image;

	if (!sw_image_at(site, &image) || !sw_image_read_headers(&image) ||
	    !sw_image_segment(&image, site, 0).size) {
		object.start = object.build_id.size = 0;
		*object.path = 0;
		return pc;
	}
	if (object.start != image.range.start)
		sw_image_path(&image, &object.scratch, object.path, sizeof(object.path));
	object.start = image.range.start;
	object.build_id = sw_image_build_id(&image);
	return pc - image.bias;
}

static void put_draft_frame(int number)
{
	const struct stapwind_frame *frame = &stack.frames[number];

	put_number("", (unsigned)number, 16, 1);
	put_number(" ", sw_address(frame->pc), 16, 1);
	put_number(" ", frame->flags, 16, 1);
	put_number(" ", locate(frame), 16, 1);
	put(object.build_id.size ? " " : " -");
	for (sw_addr i = 0; i < object.build_id.size; i++)
		put_number("", *(const sw_u8 *)sw_pointer(object.build_id.start + i), 16, 2);
	put(" ");
	put_path();
	put("\n");
}

static void put_bare_frame(int number, int last)
{
	const struct stapwind_frame *frame = &stack.frames[number];
	sw_addr address = locate(frame);

	if (number != last + 1) {
		put_number("... ", (unsigned)(number - last - 1), 10, 1);
		put(" frames left out\n");
	}
	put_number("#", (unsigned)number, 10, 1);
	put(number < 10 ? "   " : number < 100 ? "  " : " ");
	put_number("0x", sw_address(frame->pc), 16, ADDRESS_DIGITS);
	put(*object.path ? " " : " ??");
	put_path();
	if (*object.path)
		put_number("+0x", address, 16, 1);
	put(frame->flags & STAPWIND_FRAME_INEXACT ? " (inexact)\n" : "\n");
}

static int next_shown(int number)
{
	const int count = stack.outcome.count;
	const bool skips = number + 1 == INNER_FRAMES && count > INNER_FRAMES + OUTER_FRAMES;

	return skips ? count - OUTER_FRAMES : number + 1;
}

/* It ends in the words of `stapwind core`. */
static void put_stack(void)
{
	const struct sw_guessed_outcome *outcome = &stack.outcome;

	object.start = 0;
	for (int i = 0, last = -1; i < outcome->count; last = i, i = next_shown(i))
		if (out.is_draft)
			put_draft_frame(i);
		else
			put_bare_frame(i, last);
	start_line("End of stack: ");
	put(stapwind_stop_text(sw_public_stop(outcome->end)));
	if (outcome->status != outcome->end) {
		put("; inexact because of: ");
		put(stapwind_stop_text(sw_public_stop(outcome->status)));
	}
	put("\n");
}

static void put_register(unsigned place, const char *name, sw_addr address)
{
	if (place % REGISTERS_IN_LINE == 0) {
		put("\n");
		start_line("");
	}
	for (size_t width = strlen(name); width < sizeof("cpsr"); width++)
		put(" ");
	put(name);
	put_number(" 0x", sw_load(address), 16, ADDRESS_DIGITS);
}

static void put_registers(const struct sw_crash *crash)
{
	const sw_addr context = sw_address(&crash->context->uc_mcontext);
	unsigned count = 0;

	start_line("Registers:");
	put_register(count++, "pc", context + SW_CONTEXT_PC);
	for (unsigned number = 0; number < SW_CONTEXT_REGISTERS; number++)
		if (sw_context_offset(number) != SW_CONTEXT_PC)
			put_register(count++, sw_native_cpu()->register_names[number],
				     context + sw_context_offset(number));
	put("\n");
}

/* From these, the reader of a draft can find an interpreter's frames. */
static void put_draft_thread(const struct sw_crash *crash)
{
	const sw_addr context = sw_address(&crash->context->uc_mcontext);

	put_number(SW_DRAFT_THREAD, (uintptr_t)pthread_self(), 16, 1);
	put_number(" ", sw_load(context + SW_CONTEXT_PC), 16, 1);
	for (unsigned number = 0; number < SW_CONTEXT_REGISTERS; number++)
		put_number(" ", sw_load(context + sw_context_offset(number)), 16, 1);
	put("\n");
}

void sw_report_take_stack(const struct sw_crash *crash)
{
	struct stapwind_frame *frames = sw_map_zeroes(MAX_FRAMES * sizeof(*frames));

	stack.frames = frames ? frames : stack.few_frames;
	stack.outcome = (struct sw_guessed_outcome){ 0, SW_STOP_NO_MEMORY, SW_STOP_NO_MEMORY };
	sw_walk_with_guesses((struct sw_origin){ NULL, crash->context }, stack.frames,
			     frames ? MAX_FRAMES : INNER_FRAMES, &stack.outcome);
}

void sw_report_drop_stack(void)
{
	if (stack.frames && stack.frames != stack.few_frames)
		sw_unmap(stack.frames, MAX_FRAMES * sizeof(*stack.frames));
	stack.frames = NULL;
}

void sw_report_write(const struct sw_crash *crash, enum sw_report_form form, int fd)
{
	out.fd = fd;
	out.size = 0;
	out.is_draft = form != SW_REPORT_BARE;
	if (form == SW_REPORT_DRAFT_FOR_WATCHER) {
		put(crash->settings->secret);
		put("\n");
	}
	if (out.is_draft)
		put_number(SW_DRAFT_PROCESS, (sw_u64)crash->process, 16, 1);
	put_heading(crash);
	if (out.is_draft && stack.frames)
		put_draft_thread(crash);
	if (stack.frames)
		put_stack();
	else
		start_line("No stack: the report failed, or took too long\n");
	put_registers(crash);
	flush();
}
