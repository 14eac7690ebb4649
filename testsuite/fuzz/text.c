/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The readers of text. The input is a reader's number, a parameter and the text. */
#include "text.h"

#include "cli/command.h"
#include "objfile/jit_names.h"
#include "profile/sources/stap/input.h"
#include "profile/writers/writers.h"
#include "translator/pass/needs.h"
#include "translator/pass/stap_options.h"
#include "translator/pass/stap_symbols.h"

#include <stdlib.h>
#include <string.h>

/* The one command that is linked in. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
extern const struct sw_command *const __start_sw_commands[];

static void read_profile(struct input input, FILE *in, unsigned parameter)
{
	static sw_profile_writer *const writers[] = { sw_write_folded, sw_write_svg, sw_write_html,
						      sw_write_pprof };
	struct sw_recording recording;
	struct sw_stap_reader reader = { .recording = &recording };
	size_t capacity = 0;
	char *line = NULL;

	setenv("STAPWIND_KERNEL_TREE", "files/kernel", 1);
	sw_recording_init(&recording, "cpu", (struct sw_profile_view){ 0 });
	recording.profile.shows_threads = parameter & 4;
	while (getline(&line, &capacity, in) > 0) {
		line[strcspn(line, "\n")] = 0;
		sw_read_stap_record(&reader, line);
	}
	sw_end_sleeps(&recording, reader.latest_time);
	sw_recording_finish(&recording);
	assert(recording.profile.samples.count + reader.damaged_lines <= input.size);
	assert(recording.account.incomplete.total <= recording.profile.count);
	writers[parameter % SW_COUNT(writers)](&recording.profile, stdout);
	sw_stap_reader_deinit(&reader);
	sw_recording_deinit(&recording);
	free(line);
}

static void read_perf_map(struct input input, FILE *in, unsigned parameter)
{
	struct sw_jit_names jit;

	(void)in;
	write_input("files/tmp/perf-1.map", input);
	sw_jit_names_init(&jit, "files", 1);
	sw_read_jitdump(&jit, "files", "/tmp/perf-1.map");
	for (size_t i = 0; i < jit.index.count; i++) {
		const struct sw_indexed_range *range = &jit.index.items[i];
		const char *name = sw_jit_name(&jit, range->start, 0);

		assert(name && *name && !strchr(name, '\n'));
		sw_jit_name(&jit, range->start + parameter, parameter);
	}
	sw_jit_names_deinit(&jit);
}

static void read_stap_symbols(struct input input, FILE *in, unsigned parameter)
{
	struct sw_stap_objects objects = { 0 };

	(void)parameter;
	sw_strip_stap_symbols(in, stdout, &objects);
	for (size_t i = 0; i < objects.list.count; i++)
		assert(strlen(objects.list.items[i].name) + strlen(objects.list.items[i].path) <
		       input.size);
	sw_stap_objects_deinit(&objects);
}

/* What a crashed program sends to be named. It gets a line or more for each frame, or nothing. */
static void read_frames(struct input input, FILE *in, unsigned parameter)
{
	FILE *real = stdin;
	struct input output;
	int status;

	(void)parameter;
	stdin = in;
	output = capture_output(__start_sw_commands[0]->run, (char *[]){ "name", NULL }, &status);
	stdin = real;
	assert(status ? !output.size : count_of("\n", output) >= count_of("\n", input));
	drop(output);
}

static void read_needs(struct input input, FILE *in, unsigned parameter)
{
	bool needs[SW_NEEDS] = { [SW_NEED_LINES] = true };
	bool asks_for_ids = count_of("stapwind:ids", input);

	(void)in, (void)parameter;
	write_input("files/tmp/script.c", input);
	assert(sw_find_needs("files/tmp/script.c", needs) && needs[SW_NEED_LINES]);
	/* A NUL, which stap never writes, hides the rest of its line. */
	assert(needs[SW_NEED_IDS] == asks_for_ids ||
	       (asks_for_ids && memchr(input.bytes, 0, input.size)));
	sw_write_needs(stdout, needs);
}

/* NULs part the words, and the parameter is the option to look for. */
static void read_stap_options(struct input input, FILE *in, unsigned parameter)
{
	char **words = calloc(input.size + 1, sizeof(*words)), *word = NULL, *value;
	size_t capacity = 0;
	int count = 0;

	while (getdelim(&word, &capacity, '\0', in) > 0)
		words[count++] = strdup(word);
	for (int i = 0; (value = sw_next_stap_value(words, &i, (char)parameter)); i++) {
		const char *option = value == words[i] ? words[i - 1] : words[i];
		const char *option_end = value == words[i] ? strchr(option, 0) : value;

		assert(i < count && value >= words[i] && value <= strchr(words[i], 0));
		assert(option[0] == '-' && option[1] != '-' && option_end[-1] == (char)parameter);
	}
	while (count)
		free(words[--count]);
	free(words);
	free(word);
}

void fuzz(struct input input)
{
	static text_reader *const readers[] = { read_profile, read_perf_map, read_stap_symbols,
						read_frames,  read_needs,    read_stap_options,
						read_rc_file, read_maps };
	size_t reader = take_number(&input, 1) % SW_COUNT(readers);
	unsigned parameter = (unsigned)take_number(&input, 1);
	FILE *in = fmemopen((void *)input.bytes, input.size, "r");

	readers[reader](input, in, parameter);
	fclose(in);
}
