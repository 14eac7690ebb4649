/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind core: the stack of every thread in a core file. */
#include "cli/command.h"
#include "snapshot/print.h"
#include "util/memory.h"
#include "util/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/stat.h>

/* More than the usual 8 MiB of stack can hold. */
#define MAX_FRAMES (1U << 20)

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

static int print_process(struct sw_core_process *process, const char *path,
			 const struct sw_core_printer *printer)
{
	struct sw_frames frames = { .pcs = sw_calloc(MAX_FRAMES, sizeof(*frames.pcs)),
				    .marks = sw_calloc(MAX_FRAMES, sizeof(*frames.marks)) };
	int status;

	sw_core_process_init(process);
	printer->begin(process);
	for (uint32_t i = 0; i < process->core.threads.count; i++)
		print_thread(process, &process->core.threads.items[i], printer, &frames);
	if (printer->end)
		printer->end(process);
	for (uint32_t i = 0; i < process->problems.count; i++)
		sw_warn_printable("%s: %s", path, (const char *)sw_interned(&process->problems, i));
	status = process->problems.count ? SW_EXIT_FAILURE : SW_EXIT_OK;
	sw_core_process_deinit(process);
	free(frames.pcs);
	free(frames.marks);
	return status;
}

static int print_core(struct sw_core_process *process, const char *path,
		      const struct sw_core_printer *printer)
{
	struct stat root;
	char *problem;
	int status;

	if (process->sysroot && (stat(process->sysroot, &root) != 0 || !S_ISDIR(root.st_mode)))
		return sw_fail("%s: no such folder", process->sysroot);
	problem = sw_core_file_open(&process->core, path);
	status = problem ? sw_fail("%s: %s", path, problem) : print_process(process, path, printer);
	free(problem);
	sw_core_file_close(&process->core);
	return status;
}

static int run_core(int argc, char **argv)
{
	static const struct option options[] = { { "sysroot", required_argument, NULL, 's' },
						 { "json", no_argument, NULL, 'j' },
						 { 0 } };
	const struct sw_core_printer *printer = &sw_core_text_printer;
	struct sw_core_process process = { 0 };
	int option;

	while ((option = sw_next_option(argc, argv, ":e:", options)) != -1) {
		if (option == 'e')
			process.executable = optarg;
		else if (option == 's')
			process.sysroot = optarg;
		else if (option == 'j')
			printer = &sw_core_json_printer;
		else
			return SW_EXIT_USAGE;
	}
	if (argc - optind != 1)
		return sw_fail_usage("core", "name one core file");
	return print_core(&process, argv[optind], printer);
}

static const struct sw_command core_command = {
	.name = "core",
	.summary = "print the stack of every thread in a core file",
	.usage = "CORE [-e EXECUTABLE] [--sysroot DIR] [--json]\n\n"
		 "  -e EXECUTABLE  the program, if it is no longer where it ran from\n"
		 "  --sysroot DIR  look for the process's files below DIR\n"
		 "  --json         print JSON\n\n"
		 "Exits with 1 if the core is truncated, or a file is missing or of another build.",
	.examples = "  stapwind core core.1234\n"
		    "  stapwind core core.1234 -e ./server --json",
	.run = run_core,
};
SW_REGISTER_COMMAND(core_command);
