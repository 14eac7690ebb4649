/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/consumer.h"

#include "objfile/debug_file.h"
#include "profile/sources/perf/interpreter.h"
#include "snapshot/live/process.h"
#include "util/message.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MISC_HAS_BUILD_ID (1U << 14) /* older headers lack it */
#define MAX_BUILD_ID 20
#define USUAL_CHAIN_LIMIT 127

struct sw_perf_consumer *sw_perf_consumer_create(struct sw_recording *recording, bool is_live,
						 const char *sysroot)
{
	struct sw_perf_consumer *consumer = sw_calloc(1, sizeof(*consumer));

	consumer->recording = consumer->tasks.recording = consumer->kernel.recording = recording;
	consumer->tasks.files.are_live = is_live;
	consumer->tasks.files.sysroot = recording->namer.sysroot = sysroot;
	recording->namer.is_offline = !is_live;
	consumer->kernel.is_this_one = !sysroot;
	consumer->machine = sw_program_header(getpid()).e_machine;
	consumer->sample_weight = 1;
	return consumer;
}

void sw_perf_consumer_destroy(struct sw_perf_consumer *consumer)
{
	sw_tally_add(&consumer->recording->account.lost, "perf's buffer was full",
		     consumer->lost_samples);
	if (consumer->lost_others)
		sw_warn("%" PRIu64
			" records of mappings, names or wake-ups were lost in perf's buffer",
			consumer->lost_others);
	sw_hand_over_files(&consumer->tasks);
	sw_recording_finish(consumer->recording);
	sw_tasks_deinit(&consumer->tasks);
	sw_sampled_kernel_deinit(&consumer->kernel);
	sw_interner_deinit(&consumer->built_paths);
	free(consumer->build_ids.items);
	free(consumer);
}

void sw_note_build_id(struct sw_perf_consumer *consumer, const char *path, const char *build_id)
{
	const uint32_t number = sw_intern_text(&consumer->built_paths, path);

	if (number == consumer->build_ids.count)
		(void)SW_PUSH(consumer->build_ids);
	consumer->build_ids.items[number] = sw_recorded_text(consumer->recording, build_id);
	if (!strcmp(path, "[kernel.kallsyms]"))
		consumer->kernel.build_id = consumer->build_ids.items[number];
}

/* A text that ends a record. The cursor fails if it has no NUL. */
static const char *last_text(struct sw_cursor *body)
{
	if (sw_cursor_left(body) && memchr(body->next, 0, sw_cursor_left(body)))
		return (const char *)body->next;
	sw_cursor_fail(body);
	return "";
}

/* The part that only the newer kind of record has. Gives the build-id, to free, or null. */
static char *read_file_claim(struct sw_perf_record *record, struct sw_file_claim *claim,
			     bool *is_code)
{
	struct sw_cursor file = sw_cursor_take(&record->body, 3 * sizeof(uint64_t));
	unsigned size;

	*is_code = sw_cursor_u32(&record->body) & PROT_EXEC;
	sw_cursor_u32(&record->body);
	if (!(record->header.misc & MISC_HAS_BUILD_ID)) {
		claim->device = sw_cursor_u64(&file);
		claim->inode = sw_cursor_u64(&file);
		claim->generation = sw_cursor_u64(&file);
		return NULL;
	}
	size = (sw_u8)sw_cursor_u32(&file);
	return size && size <= MAX_BUILD_ID ? sw_hex(file.next, size) : NULL;
}

static void take_mapping(struct sw_perf_consumer *consumer, struct sw_perf_record *record)
{
	struct sw_cursor *body = &record->body;
	const uint32_t pid = (uint32_t)sw_cursor_u64(body);
	bool is_code = !(record->header.misc & PERF_RECORD_MISC_MMAP_DATA);
	struct sw_sampled_mapping mapping = { 0 };
	struct sw_file_claim claim = { 0 };
	char *build_id = NULL;
	uint32_t number;

	mapping.range.start = sw_cursor_u64(body);
	mapping.range.size = sw_cursor_u64(body);
	mapping.file_offset = sw_cursor_u64(body);
	if (record->header.type == PERF_RECORD_MMAP2)
		claim.build_id = build_id = read_file_claim(record, &claim, &is_code);
	claim.path = last_text(body);
	if (!build_id &&
	    sw_interner_find(&consumer->built_paths, claim.path, strlen(claim.path), &number))
		claim.build_id = consumer->build_ids.items[number];
	/* A 32-bit process has another vDSO under the same name. */
	if (*claim.path == '[' && !claim.inode)
		claim.generation = mapping.range.start >> 32 != 0;
	if (!body->failed &&
	    (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL) {
		sw_note_kernel_mapping(&consumer->kernel, claim.path, mapping.range.start,
				       mapping.range.size, mapping.file_offset);
		if (build_id && !consumer->kernel.build_id && consumer->kernel.anchor)
			consumer->kernel.build_id = sw_recorded_text(consumer->recording, build_id);
	} else if (!body->failed) {
		if (sw_is_jitdump_path(claim.path))
			sw_note_jitdump(&consumer->recording->namer.jits, pid, claim.path);
		mapping.file = is_code ? sw_sampled_file(&consumer->tasks.files, &claim) : NULL;
		sw_space_map(&sw_sampled_process(&consumer->tasks, pid)->space, mapping);
	}
	free(build_id);
}

static void take_name(struct sw_perf_consumer *consumer, struct sw_perf_record *record)
{
	const uint32_t pid = sw_cursor_u32(&record->body), tid = sw_cursor_u32(&record->body);
	const char *name = last_text(&record->body);

	if (record->body.failed)
		return;
	sw_task_of(&consumer->tasks, pid, tid)->name = sw_recorded_text(consumer->recording, name);
	if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		sw_note_exec(&consumer->tasks, pid);
}

static void take_fork_or_exit(struct sw_perf_consumer *consumer, struct sw_perf_record *record)
{
	struct sw_cursor *body = &record->body;
	const uint32_t pid = sw_cursor_u32(body), parent_pid = sw_cursor_u32(body);
	const uint32_t tid = sw_cursor_u32(body), parent_tid = sw_cursor_u32(body);

	if (body->failed)
		return;
	/* perf flags the forks that it makes up for processes that ran already. */
	if (record->header.type == PERF_RECORD_FORK)
		sw_note_fork(&consumer->tasks, sw_task_of(&consumer->tasks, parent_pid, parent_tid),
			     pid, tid, !(record->header.misc & PERF_RECORD_MISC_FORK_EXEC));
	else
		sw_note_exit(&consumer->tasks, pid, tid);
}

/* The part of a sample's chain that is of one context. */
static struct sw_cursor chain_of(const struct sw_perf_record *record, uint64_t context)
{
	struct sw_cursor chain = record->chain, rest;
	size_t size = 0;

	while (sw_cursor_left(&chain) && sw_cursor_u64(&chain) != context)
		continue;
	for (rest = chain;
	     sw_cursor_left(&rest) && sw_cursor_u64(&rest) < (uint64_t)PERF_CONTEXT_MAX;)
		size += sizeof(uint64_t);
	return sw_cursor_take(&chain, size);
}

static void read_chain(const struct sw_perf_record *record, uint64_t context,
		       struct sw_frames *frames)
{
	struct sw_cursor chain = chain_of(record, context);

	for (frames->count = 0; sw_cursor_left(&chain) && frames->count < SW_MAX_RECORDED_FRAMES;)
		frames->pcs[frames->count++] = sw_cursor_u64(&chain);
}

static unsigned mode_of(const struct sw_perf_record *record)
{
	return record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static struct sw_recorded_stack *kernel_stack(struct sw_perf_consumer *consumer,
					      const struct sw_perf_record *record,
					      const struct perf_event_attr *attributes)
{
	const unsigned limit =
		attributes->sample_max_stack ? attributes->sample_max_stack : USUAL_CHAIN_LIMIT;
	struct sw_frames frames = sw_empty_frames(&consumer->tasks);
	const char *gap = NULL;
	struct sw_recorded_stack *stack;

	if (mode_of(record) != PERF_RECORD_MISC_KERNEL || consumer->recording->view.omits_kernel)
		return NULL;
	read_chain(record, (uint64_t)PERF_CONTEXT_KERNEL, &frames);
	if (frames.count >= limit)
		gap = sw_stop_text(SW_STOP_DEPTH);
	if (!frames.count) {
		frames.pcs[frames.count++] = record->ip;
		gap = "not recorded";
	}
	stack = sw_record_root(consumer->recording, gap);
	for (unsigned i = frames.count; i--;)
		stack = sw_record_kernel_call(&consumer->kernel, stack, frames.pcs[i], !i);
	return stack;
}

/* Without a copy of the stack, there is the kernel's walk by frame pointers, or only the pc. */
static struct sw_recorded_stack *chained_stack(struct sw_perf_consumer *consumer,
					       const struct sw_perf_record *record,
					       const struct sw_sample *sample)
{
	struct sw_frames frames = sw_empty_frames(&consumer->tasks);

	read_chain(record, (uint64_t)PERF_CONTEXT_USER, &frames);
	if (frames.count)
		return sw_record_frames(&consumer->tasks, sample, &frames,
					sw_check_frame_chain(sample, &frames));
	if (mode_of(record) == PERF_RECORD_MISC_USER) {
		frames.pcs[0] = record->ip;
		frames.marks[frames.count++] = SW_MARK_EXACT_PC;
	}
	return sw_record_frames(&consumer->tasks, sample, &frames, "not recorded");
}

static struct sw_recorded_stack *user_stack(struct sw_perf_consumer *consumer,
					    const struct sw_perf_record *record,
					    const struct perf_event_attr *attributes,
					    struct sw_python_sample *python)
{
	struct sw_sampled_task *process = sw_sampled_process(&consumer->tasks, record->pid);
	struct sw_sample sample = { .files = &consumer->tasks.files,
				    .space = &process->space,
				    .tid = (pid_t)record->tid,
				    .stack = record->stack.next,
				    .stack_size = sw_cursor_left(&record->stack),
				    .chain = chain_of(record, (uint64_t)PERF_CONTEXT_USER) };
	struct sw_frames frames = sw_empty_frames(&consumer->tasks);
	const bool is_in_kernel = mode_of(record) == PERF_RECORD_MISC_KERNEL;
	const char *gap;

	/* A kernel thread has no user side, nor has a process that has given up its memory. */
	if (consumer->recording->view.omits_user || (is_in_kernel && !process->space.count))
		return NULL;
	process->is_in_exec &= is_in_kernel;
	if (!(attributes->sample_type & PERF_SAMPLE_STACK_USER))
		return chained_stack(consumer, record, &sample);
	sample.cpu = sw_perf_registers(record, attributes->sample_regs_user, consumer->machine,
				       &sample.registers);
	if (is_in_kernel && (!record->abi || (sample.cpu && process->is_in_exec &&
					      (!sample.stack_size ||
					       !sw_space_find(sample.space, sample.registers.pc)))))
		return NULL;
	if (!sample.cpu)
		return chained_stack(consumer, record, &sample);
	gap = sw_walk_sample(&sample, &frames, SW_MAX_RECORDED_FRAMES);
	if (sample.files->are_live && !consumer->recording->view.shows_only_native &&
	    sw_sample_is_in_interpreter(&sample, &frames))
		return sw_record_python_sample(&consumer->tasks, python, sample, &frames, gap);
	return sw_record_frames(&consumer->tasks, &sample, &frames, gap);
}

static void take_sample(struct sw_perf_consumer *consumer, const struct sw_perf_record *record,
			const struct sw_perf_event *event)
{
	const bool is_sleep = event->role == SW_EVENT_OFF_CPU;
	struct sw_python_sample python = { record->pid, record->time, is_sleep,
					   &consumer->is_ending, false };
	struct sw_recorded_sample sample;

	consumer->ignored_samples += !event->role;
	consumer->cpu_samples += event->role == SW_EVENT_ON_CPU;
	/* The idle task's time is nobody's, and a task that has been reaped has no id. */
	if (!event->role || (!record->pid && consumer->tasks.files.are_live) ||
	    (is_sleep &&
	     (record->pid == consumer->own_pid || record->tid == UINT32_MAX || !record->abi)))
		return;
	if (!consumer->recording->part_start)
		consumer->recording->part_start = record->time;
	sw_end_recording(consumer->recording, record->time);
	sample = sw_sample_of(&consumer->tasks, record->pid, record->tid);
	if (!record->pid)
		sample.process = sample.thread = sw_recorded_text(consumer->recording, "swapper");
	sample.user = user_stack(consumer, record, &event->attributes, &python);
	sample.kernel =
		python.has_moved ? NULL : kernel_stack(consumer, record, &event->attributes);
	if (event->attributes.use_clockid && event->attributes.clockid == CLOCK_MONOTONIC &&
	    sw_has_jitdump(&consumer->recording->namer.jits, record->pid))
		sample.jit_time = record->time;
	if (is_sleep)
		sw_record_sleep(consumer->recording, sample, record->time, false);
	else
		sw_record_sample(consumer->recording, sample, 1, consumer->sample_weight);
}

static void take_loss(struct sw_perf_consumer *consumer, struct sw_perf_record *record,
		      const struct sw_perf_event *event)
{
	uint64_t count;

	sw_cursor_u64(&record->body);
	count = (uint32_t)sw_cursor_u64(&record->body);
	if (event->role || !consumer->tasks.files.are_live) {
		consumer->lost_samples += count;
		return;
	}
	consumer->lost_others += count;
	sw_doubt_mappings(&consumer->tasks);
}

static bool take_record(struct sw_perf_consumer *consumer, const struct sw_queued_record *queued)
{
	struct sw_perf_record record;

	if (!sw_parse_perf_record(queued->bytes, &queued->event->attributes, &record))
		return false;
	switch (record.header.type) {
	case PERF_RECORD_SAMPLE:
		take_sample(consumer, &record, queued->event);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		take_mapping(consumer, &record);
		break;
	case PERF_RECORD_COMM:
		take_name(consumer, &record);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		take_fork_or_exit(consumer, &record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!(record.header.misc & PERF_RECORD_MISC_SWITCH_OUT))
			sw_record_wake(consumer->recording, record.tid, record.time);
		break;
	case PERF_RECORD_LOST:
		take_loss(consumer, &record, queued->event);
		break;
	default:
		break;
	}
	return !record.body.failed;
}

void sw_pass_time(struct sw_perf_consumer *consumer, uint64_t time)
{
	struct sw_recording *recording = consumer->recording;

	while (sw_part_is_due(recording, time)) {
		sw_hand_over_files(&consumer->tasks);
		sw_end_part(recording, recording->part_start + recording->parts.length);
	}
}

void sw_consume_records(struct sw_perf_consumer *consumer, struct sw_record_queue *records)
{
	for (size_t i = 0; i < records->count; i++) {
		const struct sw_queued_record *record = &records->items[i];

		sw_pass_time(consumer, record->time);
		if (!take_record(consumer, record)) {
			consumer->damaged_records++;
			sw_tally_add(&consumer->recording->account.lost, "damaged record",
				     record->bytes->type == PERF_RECORD_SAMPLE);
		}
		free(record->bytes);
	}
	records->count = records->size = 0;
}
