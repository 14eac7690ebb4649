/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/print.h"

#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* More than the usual 8 MiB of stack can hold. */
#define MAX_FRAMES (1U << 20)

/* One line of a stack. An inlined call shares all but `source` with the frame that holds it. */
struct sw_core_frame {
	unsigned number;
	sw_addr pc;
	unsigned mark;
	bool inlined;
	struct sw_source_frame source;
	const struct sw_core_object *object; /* or null */
	uint64_t file_offset;		     /* of the site */
};

struct sw_core_printer {
	void (*begin)(const struct sw_core_process *process);
	void (*begin_thread)(const struct sw_core_thread *thread, bool first);
	void (*frame)(const struct sw_cpu *cpu, const struct sw_core_frame *frame);
	/* `status` is what first went wrong, and `stop` why the walk ended. */
	void (*end_thread)(const char *status, const char *stop);
	void (*end)(const struct sw_core_process *process); /* optional */
};

static void begin_text(const struct sw_core_process *process)
{
	const struct sw_core_file *core = &process->core;

	printf("Process %" PRIu32 " (", core->pid);
	sw_put_text(stdout, core->name);
	printf("), %s", core->cpu->name);
	if (core->signal)
		printf(", signal %d (%s)", core->signal, strsignal(core->signal));
	putchar('\n');
}

static void begin_text_thread(const struct sw_core_thread *thread, bool first)
{
	(void)first;
	printf("\nThread %" PRIu32 "\n", thread->tid);
}

static void put_text_frame(const struct sw_cpu *cpu, const struct sw_core_frame *frame)
{
	printf("#%-3u 0x%0*llx ", frame->number, 2 * cpu->word_size, frame->pc);
	sw_put_frame(stdout, &frame->source, frame->inlined,
		     frame->object ? frame->object->path : NULL);
	puts(frame->mark & SW_MARK_INEXACT ? " (inexact)" : "");
}

static void end_text_thread(const char *status, const char *stop)
{
	if (strcmp(status, stop) != 0)
		printf("End of stack: %s; inexact because of: %s\n", stop, status);
	else
		printf("End of stack: %s\n", stop);
}

const struct sw_core_printer sw_core_text_printer = { begin_text, begin_text_thread, put_text_frame,
						      end_text_thread, NULL };

static void put_member(const char *name, const char *text)
{
	printf(", \"%s\": ", name);
	sw_put_json(stdout, text);
}

static const char *boolean(bool value)
{
	return value ? "true" : "false";
}

static void begin_json(const struct sw_core_process *process)
{
	printf("{\"pid\": %" PRIu32 ", \"signal\": %d", process->core.pid, process->core.signal);
	put_member("name", process->core.name);
	put_member("cpu", process->core.cpu->name);
	fputs(", \"threads\": [", stdout);
}

static void begin_json_thread(const struct sw_core_thread *thread, bool first)
{
	printf("%s\n  {\"tid\": %" PRIu32 ", \"frames\": [", first ? "" : ",", thread->tid);
}

/* Addresses are strings, because many readers keep only 53 bits of a number. */
static void put_json_frame(const struct sw_cpu *cpu, const struct sw_core_frame *frame)
{
	(void)cpu;
	printf("%s\n    {\"pc\": \"0x%llx\"", frame->number ? "," : "", frame->pc);
	put_member("function", frame->source.function);
	put_member("symbol", frame->source.symbol);
	put_member("file", frame->source.file);
	printf(", \"line\": %u, \"inlined\": %s", frame->source.line, boolean(frame->inlined));
	put_member("object", frame->object ? frame->object->path : NULL);
	put_member("build_id", frame->object ? frame->object->build_id : NULL);
	if (frame->object)
		printf(", \"offset\": \"0x%" PRIx64 "\"", frame->file_offset);
	else
		put_member("offset", NULL);
	put_member("method", sw_method_text(frame->mark));
	printf(", \"inexact\": %s}", boolean(frame->mark & SW_MARK_INEXACT));
}

static void end_json_thread(const char *status, const char *stop)
{
	fputs("\n  ]", stdout);
	put_member("status", status);
	put_member("stop", stop);
	putchar('}');
}

static void end_json(const struct sw_core_process *process)
{
	fputs("\n], \"problems\": [", stdout);
	for (uint32_t i = 0; i < process->problems.count; i++) {
		fputs(i ? ", " : "", stdout);
		sw_put_json(stdout, sw_interned(&process->problems, i));
	}
	puts("]}");
}

const struct sw_core_printer sw_core_json_printer = { begin_json, begin_json_thread, put_json_frame,
						      end_json_thread, end_json };

static void name_site(struct sw_core_process *process, const struct sw_core_frame *frame,
		      struct sw_site *site)
{
	const char *jit_name;
	uint64_t address;

	if (frame->object && sw_core_object_address(frame->object, frame->file_offset, &address)) {
		sw_symbolize(frame->object->symbolizer, address, site);
		return;
	}
	jit_name = sw_jit_name(&process->jit, sw_frame_site(frame->pc, frame->mark));
	site->count = 1;
	site->frames[0] = (struct sw_source_frame){ .function = jit_name ? jit_name : "??" };
}

static void print_thread(struct sw_core_process *process, const struct sw_core_thread *thread,
			 const struct sw_core_printer *printer, struct sw_frames *frames)
{
	struct sw_core_frame frame = { 0 };
	const char *doubt = NULL;
	struct sw_walk walk;
	struct sw_site site;

	frames->count = 0;
	sw_core_walk_thread(process, thread, frames, MAX_FRAMES, &walk);
	printer->begin_thread(thread, thread == process->core.threads.items);
	for (unsigned i = 0; i < frames->count; i++) {
		frame.pc = frames->pcs[i];
		frame.mark = frames->marks[i];
		frame.object = sw_core_object_at(process, sw_frame_site(frame.pc, frame.mark),
						 &frame.file_offset);
		if (frame.object && frame.object->unverified && !(frame.mark & SW_MARK_INEXACT))
			doubt = "unverified file";
		frame.mark |= doubt ? SW_MARK_INEXACT : 0;
		name_site(process, &frame, &site);
		for (unsigned j = 0; j < site.count; j++, frame.number++) {
			frame.source = site.frames[j];
			frame.inlined = j + 1 < site.count;
			printer->frame(process->core.cpu, &frame);
		}
	}
	printer->end_thread(doubt ? doubt : sw_stop_text(sw_walk_status(&walk)),
			    sw_stop_text(walk.stop ? walk.stop : SW_STOP_DEPTH));
}

void sw_core_print(struct sw_core_process *process, const struct sw_core_printer *printer)
{
	struct sw_frames frames = { .pcs = sw_calloc(MAX_FRAMES, sizeof(*frames.pcs)),
				    .marks = sw_calloc(MAX_FRAMES, sizeof(*frames.marks)) };

	printer->begin(process);
	for (uint32_t i = 0; i < process->core.threads.count; i++)
		print_thread(process, &process->core.threads.items[i], printer, &frames);
	if (printer->end)
		printer->end(process);
	free(frames.pcs);
	free(frames.marks);
}
