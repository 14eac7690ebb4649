/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/interpreted.h"

#include "objfile/symbolizer.h"
#include "runtime/unwind/cpu/machines.h"
#include "snapshot/live/process.h"
#include "snapshot/sample/walk.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_FRAMES (1U << 20)

void sw_crashed_thread_deinit(struct sw_crashed_thread *thread)
{
	free(thread->native.pcs);
	free(thread->native.marks);
	free(thread->native.sps);
	sw_interpreted_stack_deinit(&thread->interpreted);
}

void sw_parse_crashed_thread(struct sw_crashed_thread *thread, char *line)
{
	thread->thread_pointer = strtoull(line, &line, 16);
	thread->registers.pc = strtoull(line, &line, 16);
	for (unsigned number = 0; number < SW_MAX_REGISTERS && *line == ' '; number++)
		sw_register_set(&thread->registers, number, strtoull(line, &line, 16));
}

void sw_read_crashed_thread(struct sw_crashed_thread *thread, pid_t author)
{
	struct sw_sampled_files files = { .are_live = true };
	struct sw_address_space space = { 0 };
	const struct sw_sample sample = { .files = &files,
					  .space = &space,
					  .tid = author,
					  .cpu = sw_cpu_for_machine(
						  sw_program_header(author).e_machine),
					  .registers = thread->registers,
					  .is_at_rest = true,
					  .interpreted = &thread->interpreted,
					  .thread_pointer = thread->thread_pointer };

	if (thread->is_read || !sample.cpu ||
	    !sw_register_known(&thread->registers, sample.cpu->sp))
		return;
	thread->is_read = true;
	thread->native = (struct sw_frames){ .pcs = sw_calloc(MAX_FRAMES, sizeof(sw_addr)),
					     .marks = sw_calloc(MAX_FRAMES, sizeof(sw_u8)),
					     .sps = sw_calloc(MAX_FRAMES, sizeof(sw_addr)) };
	sw_space_read_live(&space, &files, author);
	sw_walk_sample(&sample, &thread->native, MAX_FRAMES);
	free(space.items);
	sw_sampled_files_deinit(&files);
}

unsigned sw_print_interpreted_frames(struct sw_crashed_thread *thread, uint64_t depth, uint64_t pc,
				     uint64_t number, FILE *out)
{
	unsigned count = 0;

	for (; thread->next < thread->interpreted.frames.count; thread->next++) {
		const struct sw_named_frame *frame =
			&thread->interpreted.frames.items[thread->next];

		if (frame->native_depth > depth)
			break;
		/* The report may have left its native frame out. */
		if (frame->native_depth < depth)
			continue;
		/* The two walks have parted, and so the place is not known. */
		if (depth >= thread->native.count || thread->native.pcs[depth] != pc) {
			thread->interpreted.status = SW_STOP_PYTHON_FRAMES;
			continue;
		}
		fprintf(out, "#%-3" PRIu64 " %-18s ", number + count++, "python");
		sw_put_frame(out,
			     &(struct sw_source_frame){ .function = frame->name,
							.file = frame->file,
							.line = frame->line },
			     false, NULL);
		fputs(thread->native.marks[depth] & SW_MARK_INEXACT ? " (inexact)\n" : "\n", out);
	}
	return count;
}
