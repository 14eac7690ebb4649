/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/print.h"

#include "snapshot/live/task.h"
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
	const char *language; /* null for a native frame */
	struct sw_source_frame source;
	const struct sw_core_object *object; /* or null */
	uint64_t file_offset;		     /* of the site */
};

/* Threads that have one stack. */
struct group {
	const struct sw_core_thread **items;
	size_t count, capacity;
};

struct sw_core_printer {
	void (*begin)(const struct sw_core_process *process);
	void (*begin_stack)(const struct group *threads, bool first);
	void (*frame)(const struct sw_cpu *cpu, const struct sw_core_frame *frame);
	/* `status` is what first went wrong, and `stop` why the walk ended. */
	void (*end_stack)(const char *status, const char *stop);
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

static void begin_text_stack(const struct group *threads, bool first)
{
	const struct sw_task *task;

	(void)first;
	for (size_t i = 0; i < threads->count; i++) {
		printf("\nThread %" PRIu32, threads->items[i]->tid);
		task = threads->items[i]->task;
		if (!task)
			continue;
		fputs(" (", stdout);
		sw_put_text(stdout, task->name);
		printf("), %s", task->state);
	}
	putchar('\n');
	task = threads->items[0]->task;
	for (size_t i = 0; task && i < task->kernel_frames.count; i++) {
		fputs("     kernel ", stdout);
		sw_put_text(stdout, task->kernel_frames.items[i]);
		putchar('\n');
	}
}

static void put_text_frame(const struct sw_cpu *cpu, const struct sw_core_frame *frame)
{
	if (frame->language)
		printf("#%-3u %-*s ", frame->number, 2 + 2 * cpu->word_size, frame->language);
	else
		printf("#%-3u 0x%0*llx ", frame->number, 2 * cpu->word_size, frame->pc);
	sw_put_frame(stdout, &frame->source, frame->inlined,
		     frame->object ? frame->object->path : NULL);
	puts(frame->mark & SW_MARK_INEXACT ? " (inexact)" : "");
}

static void end_text_stack(const char *status, const char *stop)
{
	if (strcmp(status, stop) != 0)
		printf("End of stack: %s; inexact because of: %s\n", stop, status);
	else
		printf("End of stack: %s\n", stop);
}

const struct sw_core_printer sw_core_text_printer = { begin_text, begin_text_stack, put_text_frame,
						      end_text_stack, NULL };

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

static void put_json_identity(const struct sw_core_thread *thread)
{
	printf("{\"tid\": %" PRIu32, thread->tid);
	if (!thread->task)
		return;
	put_member("name", thread->task->name);
	put_member("state", thread->task->state);
}

static void begin_json_stack(const struct group *threads, bool first)
{
	const struct sw_task *task = threads->items[0]->task;

	fputs(first ? "\n  " : ",\n  ", stdout);
	put_json_identity(threads->items[0]);
	for (size_t i = 1; i < threads->count; i++) {
		fputs(i == 1 ? ", \"same_stack\": [" : ", ", stdout);
		put_json_identity(threads->items[i]);
		fputs(i + 1 < threads->count ? "}" : "}]", stdout);
	}
	fputs(task ? ", \"kernel_frames\": [" : "", stdout);
	for (size_t i = 0; task && i < task->kernel_frames.count; i++) {
		fputs(i ? ", " : "", stdout);
		sw_put_json(stdout, task->kernel_frames.items[i]);
	}
	fputs(task ? "], \"frames\": [" : ", \"frames\": [", stdout);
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
	if (frame->language)
		put_member("language", frame->language);
	put_member("method", sw_method_text(frame->mark));
	printf(", \"inexact\": %s}", boolean(frame->mark & SW_MARK_INEXACT));
}

static void end_json_stack(const char *status, const char *stop)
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

const struct sw_core_printer sw_core_json_printer = { begin_json, begin_json_stack, put_json_frame,
						      end_json_stack, end_json };

static void name_site(struct sw_core_process *process, const struct sw_core_frame *frame,
		      struct sw_site *site)
{
	const char *jit_name;
	uint64_t address;

	if (frame->object && sw_core_object_address(frame->object, frame->file_offset, &address)) {
		sw_symbolize(frame->object->symbolizer, address, site);
		return;
	}
	jit_name = sw_jit_name(&process->jit, sw_frame_site(frame->pc, frame->mark), 0);
	site->count = 1;
	site->frames[0] = (struct sw_source_frame){ .function = jit_name ? jit_name : "??" };
}

/* Room for one thread's frames at a time. */
struct stack {
	struct sw_frames native;
	struct sw_interpreted_stack interpreted;
	struct sw_walk walk;
};

static void walk_thread(struct sw_core_process *process, const struct sw_core_thread *thread,
			struct stack *stack)
{
	stack->native.count = 0;
	stack->interpreted.status = SW_STOP_COMPLETE;
	sw_core_walk_thread(process, thread, &stack->native, MAX_FRAMES, &stack->walk,
			    process->shows_only_native ? NULL : &stack->interpreted);
}

/* Prints those that run within a native frame, which `frame` describes. */
static void print_interpreted(const struct sw_core_process *process,
			      const struct sw_core_printer *printer, const struct stack *stack,
			      unsigned depth, size_t *next, struct sw_core_frame *frame)
{
	for (; *next < stack->interpreted.frames.count &&
	       stack->interpreted.frames.items[*next].native_depth == depth;
	     frame->number++) {
		const struct sw_named_frame *named = &stack->interpreted.frames.items[(*next)++];
		const struct sw_core_frame own = { .number = frame->number,
						   .pc = frame->pc,
						   .mark = frame->mark,
						   .language = "python",
						   .source = { .function = named->name,
							       .file = named->file,
							       .line = named->line } };

		printer->frame(process->core.cpu, &own);
	}
}

static void print_stack(struct sw_core_process *process, const struct group *threads,
			const struct sw_core_printer *printer, struct stack *stack)
{
	const struct sw_frames *frames = &stack->native;
	struct sw_core_frame frame = { 0 };
	const char *doubt = NULL;
	enum sw_stop status, stop;
	struct sw_site site;
	size_t next = 0;

	walk_thread(process, threads->items[0], stack);
	printer->begin_stack(threads, threads->items[0] == process->core.threads.items);
	for (unsigned i = 0; i < frames->count; i++) {
		frame.pc = frames->pcs[i];
		frame.mark = frames->marks[i];
		frame.object = sw_core_object_at(process, sw_frame_site(frame.pc, frame.mark),
						 &frame.file_offset);
		if (frame.object && frame.object->unverified && !(frame.mark & SW_MARK_INEXACT))
			doubt = "unverified file";
		frame.mark |= doubt ? SW_MARK_INEXACT : 0;
		print_interpreted(process, printer, stack, i, &next, &frame);
		/* The innermost frames of a crash tell its cause, and so are never folded away. */
		if (stack->interpreted.frames.count && (next || !process->core.signal) &&
		    frame.object && sw_python_owns_file(basename(frame.object->path)))
			continue;
		name_site(process, &frame, &site);
		for (unsigned j = 0; j < site.count; j++, frame.number++) {
			frame.source = site.frames[j];
			frame.inlined = j + 1 < site.count;
			printer->frame(process->core.cpu, &frame);
		}
	}
	print_interpreted(process, printer, stack, frames->count, &next, &frame);
	status = sw_walk_status(&stack->walk);
	stop = stack->walk.stop ? stack->walk.stop : SW_STOP_DEPTH;
	/* A stack that lacks its interpreted frames is not whole, however the walk has ended. */
	if (stop == SW_STOP_COMPLETE)
		stop = stack->interpreted.status;
	printer->end_stack(doubt ? doubt : sw_stop_text(status == SW_STOP_COMPLETE ? stop : status),
			   sw_stop_text(stop));
}

/* The same number for threads whose frames, kernel frames and status are the same. */
static uint32_t number_stack(struct sw_core_process *process, const struct sw_core_thread *thread,
			     struct stack *stack, struct sw_interner *stacks)
{
	const struct sw_frames *frames = &stack->native;
	const struct sw_task *task = thread->task;
	SW_VECTOR(sw_addr) key = { 0 };
	uint32_t number;

	walk_thread(process, thread, stack);
	*SW_PUSH(key) = (sw_addr)frames->count << 24 | stack->interpreted.status << 16 |
			stack->walk.stop << 8 | sw_walk_status(&stack->walk);
	for (size_t i = 0; i < stack->interpreted.frames.count; i++)
		memcpy(SW_EXTEND(key, sizeof(struct sw_named_frame) / sizeof(*key.items)),
		       &stack->interpreted.frames.items[i], sizeof(struct sw_named_frame));
	for (unsigned i = 0; i < frames->count; i++) {
		*SW_PUSH(key) = frames->pcs[i];
		*SW_PUSH(key) = frames->marks[i];
	}
	for (size_t i = 0; task && i < task->kernel_frames.count; i++)
		*SW_PUSH(key) =
			sw_intern_text(&process->core.strings, task->kernel_frames.items[i]);
	number = sw_intern(stacks, key.items, key.count * sizeof(*key.items));
	free(key.items);
	return number;
}

void sw_core_print(struct sw_core_process *process, const struct sw_core_printer *printer,
		   bool groups)
{
	struct stack stack = { .native = { .pcs = sw_calloc(MAX_FRAMES, sizeof(sw_addr)),
					   .marks = sw_calloc(MAX_FRAMES, sizeof(sw_u8)),
					   .sps = sw_calloc(MAX_FRAMES, sizeof(sw_addr)) } };
	const size_t count = process->core.threads.count;
	struct group *by_stack = sw_calloc(count, sizeof(*by_stack));
	struct sw_interner stacks = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct sw_core_thread *thread = &process->core.threads.items[i];
		struct group *group =
			&by_stack[groups ? number_stack(process, thread, &stack, &stacks) : i];

		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
		*SW_PUSH(*group) = thread;
	}
	printer->begin(process);
	for (size_t i = 0; i < count && by_stack[i].count; i++) {
		print_stack(process, &by_stack[i], printer, &stack);
		free(by_stack[i].items);
	}
	if (printer->end)
		printer->end(process);
	sw_interner_deinit(&stacks);
	free(by_stack);
	free(stack.native.pcs);
	free(stack.native.marks);
	free(stack.native.sps);
	sw_interpreted_stack_deinit(&stack.interpreted);
}
