/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/print.h"

#include "util/text.h"

#include <inttypes.h>
#include <string.h>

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
