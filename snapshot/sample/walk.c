/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/sample/walk.h"

#include "runtime/unwind/call_site.h"
#include "snapshot/live/process.h"
#include "snapshot/sample/go_chain.h"
#include "snapshot/walk.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define MAX_STACK_SIZE (1ULL << 30)
#define RED_ZONE 256
#define KEPT_PAGES 31
#define BEYOND_COPY "beyond the stack copy"

struct sample_snapshot {
	struct sw_snapshot snapshot;
	const struct sw_sample *sample;
	const struct sw_frames *frames;
	sw_addr sp;
	unsigned frames_in_copy;	   /* how many were found before the walk first left it */
	int memory;			   /* the process's, or -1 until it is needed */
	struct sw_range pages[KEPT_PAGES]; /* that were last read from the process */
	char page_bytes[KEPT_PAGES][SW_SMALLEST_PAGE];
};

static const struct sw_code_file *sample_file_at(const struct sw_sample *sample, sw_addr address,
						 uint64_t *offset)
{
	const struct sw_sampled_mapping *mapping = sw_space_find(sample->space, address);

	if (!mapping)
		return NULL;
	sw_seek_sampled_file(sample->files, mapping->file, sample->tid, mapping->range);
	*offset = address - mapping->range.start + mapping->file_offset;
	return mapping->file->code.bytes ? &mapping->file->code : NULL;
}

static const struct sw_code_file *file_at(struct sw_snapshot *snapshot, sw_addr address,
					  uint64_t *offset)
{
	return sample_file_at(((struct sample_snapshot *)snapshot)->sample, address, offset);
}

static bool is_code(struct sw_snapshot *snapshot, sw_addr address)
{
	return sw_space_find(((struct sample_snapshot *)snapshot)->sample->space, address);
}

/* No record tells where a stack ends, but a read beyond the end fails. */
static bool find_stack(struct sw_snapshot *snapshot, sw_addr address, struct sw_range *stack)
{
	const sw_addr sp = ((struct sample_snapshot *)snapshot)->sp;

	*stack = (struct sw_range){ address - sp < MAX_STACK_SIZE ? sp : address, MAX_STACK_SIZE };
	return stack->start < -MAX_STACK_SIZE;
}

static size_t copy_from(struct sw_range range, const void *source, sw_addr address, void *bytes,
			size_t size)
{
	const sw_addr skip = address - range.start;

	if (skip >= range.size)
		return 0;
	size = size < range.size - skip ? size : (size_t)(range.size - skip);
	memcpy(bytes, (const char *)source + skip, size);
	return size;
}

static size_t read_live(struct sample_snapshot *own, sw_addr address, void *bytes, size_t size)
{
	const sw_addr page = address & -(sw_addr)SW_SMALLEST_PAGE;
	const size_t slot = (size_t)(page / SW_SMALLEST_PAGE % KEPT_PAGES);

	if (!own->sample->files->are_live || page > INT64_MAX)
		return 0;
	if (own->memory < 0)
		own->memory = sw_open_in_proc(own->sample->tid, "mem");
	if (own->pages[slot].start != page) {
		const bool is_read = pread64(own->memory, own->page_bytes[slot], SW_SMALLEST_PAGE,
					     (off64_t)page) == SW_SMALLEST_PAGE;

		own->pages[slot] = (struct sw_range){ page, is_read ? SW_SMALLEST_PAGE : 0 };
	}
	return copy_from(own->pages[slot], own->page_bytes[slot], address, bytes, size);
}

static bool is_in_lost_red_zone(const struct sample_snapshot *own, sw_addr address)
{
	return own->snapshot.lacks_red_zone && own->sp - address - 1 < RED_ZONE;
}

static size_t read_memory(struct sw_snapshot *snapshot, sw_addr address, void *bytes, size_t size)
{
	struct sample_snapshot *own = (struct sample_snapshot *)snapshot;
	const struct sw_sample *sample = own->sample;
	const size_t copied = copy_from((struct sw_range){ own->sp, sample->stack_size },
					sample->stack, address, bytes, size);
	uint64_t offset;

	if (copied || is_in_lost_red_zone(own, address))
		return copied;
	return file_at(snapshot, address, &offset) ? 0 : read_live(own, address, bytes, size);
}

static void note_stack_read(struct sw_snapshot *snapshot, sw_addr address)
{
	struct sample_snapshot *own = (struct sample_snapshot *)snapshot;

	if (own->frames_in_copy == UINT_MAX && !own->sample->is_at_rest &&
	    address - own->sp >= own->sample->stack_size && !is_in_lost_red_zone(own, address))
		own->frames_in_copy = own->frames->count;
}

static bool is_generated(struct sw_snapshot *snapshot, sw_addr address)
{
	const struct sw_sampled_mapping *mapping =
		sw_space_find(((struct sample_snapshot *)snapshot)->sample->space, address);

	return mapping && mapping->file->is_generated;
}

static void mark_as_guesses(struct sw_frames *frames, unsigned first)
{
	for (unsigned i = first; i < frames->count; i++)
		frames->marks[i] |= SW_MARK_INEXACT;
}

/* A sample lacks the flag for Thumb code. Mostly a function's callees return to it. */
static bool guess_instruction_set(const struct sw_cpu *cpu, struct sw_registers *registers)
{
	const bool is_thumb = registers->pc & 2;

	if (!sw_mode_mask(cpu) || sw_register_known(registers, cpu->status_register))
		return false;
	sw_register_set(registers, cpu->status_register,
			is_thumb || (registers->values[cpu->return_column] & cpu->mode_mask)
				? cpu->status_mode_flag
				: 0);
	return !is_thumb;
}

const char *sw_walk_sample(const struct sw_sample *sample, struct sw_frames *frames, unsigned limit)
{
	static const struct sw_snapshot_ops ops = { .find_stack = find_stack,
						    .is_code = is_code,
						    .read = read_memory,
						    .file_at = file_at,
						    .is_generated = is_generated,
						    .note_stack_read = note_stack_read };
	struct sample_snapshot own SW_UNINITIALIZED;
	struct sw_walk *walk = &own.snapshot.walk;
	enum sw_stop status;
	bool is_mode_guessed;

	own.snapshot = (struct sw_snapshot){ .ops = &ops, .lacks_red_zone = !sample->is_at_rest };
	own.sample = sample;
	own.frames = frames;
	own.memory = -1;
	own.sp = sample->registers.values[sample->cpu->sp];
	own.frames_in_copy = UINT_MAX;
	memset(own.pages, 0, sizeof(own.pages));
	walk->given.cpu = sample->cpu;
	walk->anchor.registers = sample->registers;
	is_mode_guessed = guess_instruction_set(sample->cpu, &walk->anchor.registers);
	frames->count = 0;
	sw_snapshot_walk(&own.snapshot, frames, limit);
	if (sample->interpreted)
		sw_read_interpreted_stack(&own.snapshot, frames, sample->thread_pointer,
					  sample->interpreted);
	if (own.memory >= 0)
		close(own.memory);
	if (is_mode_guessed) {
		mark_as_guesses(frames, 1);
		return "ARM or Thumb code";
	}
	if (own.frames_in_copy && own.frames_in_copy <= frames->count &&
	    !(frames->marks[own.frames_in_copy - 1] & SW_MARK_INEXACT) &&
	    sw_finish_by_go_chain(sample, frames, own.frames_in_copy, limit))
		return NULL;
	mark_as_guesses(frames, own.frames_in_copy);
	if (!walk->guess_cause && own.frames_in_copy != UINT_MAX &&
	    (own.frames_in_copy < frames->count || walk->stop != SW_STOP_COMPLETE))
		return BEYOND_COPY;
	status = sw_walk_status(walk) == SW_STOP_COMPLETE && sample->interpreted
			 ? sample->interpreted->status
			 : sw_walk_status(walk);
	return status == SW_STOP_COMPLETE ? NULL : sw_stop_text(status);
}

bool sw_sample_is_in_interpreter(const struct sw_sample *sample, const struct sw_frames *frames)
{
	for (unsigned i = 0; i < frames->count; i++) {
		const struct sw_sampled_mapping *mapping =
			sw_space_find(sample->space, frames->pcs[i]);

		if (mapping && mapping->file->code.python.runtime)
			return true;
	}
	return false;
}

static bool follows_frame_record(const struct sw_cpu *cpu, const struct sw_rule *rule)
{
	const struct sw_location *fp = sw_rule_save(rule, cpu->fp);

	return rule->kind == SW_RULE_FRAME && rule->cfa.kind == SW_CFA_REGISTER &&
	       rule->cfa.base == cpu->fp && fp && fp->kind == SW_LOCATION_AT_CFA &&
	       (sw_s64)rule->cfa.offset + fp->offset == 0 &&
	       rule->return_address.kind == SW_LOCATION_AT_CFA &&
	       (sw_s64)rule->cfa.offset + rule->return_address.offset == cpu->word_size;
}

const char *sw_check_frame_chain(const struct sw_sample *sample, struct sw_frames *frames)
{
	unsigned inexact = 0;
	struct sw_rule rule;

	for (unsigned i = 0; i < frames->count; i++) {
		const sw_addr site = frames->pcs[i] - (i > 0);
		const struct sw_code_file *file;
		uint64_t offset = 0;

		frames->marks[i] = (sw_u8)(i ? SW_METHOD_FRAME_RECORD | inexact : SW_MARK_EXACT_PC);
		if (i && !sw_space_find(sample->space, site)) {
			frames->count = i;
			break;
		}
		file = sample_file_at(sample, site, &offset);
		sw_code_file_rule(file, file && file->table_bytes ? file->table.cpu : NULL, offset,
				  &rule);
		if (rule.kind == SW_RULE_END) {
			frames->count = i + 1;
			return inexact ? "no frame pointer" : NULL;
		}
		if (rule.kind == SW_RULE_NONE || !follows_frame_record(file->table.cpu, &rule))
			inexact = SW_MARK_INEXACT;
	}
	return inexact ? "no frame pointer" : sw_stop_text(SW_STOP_DEPTH);
}
