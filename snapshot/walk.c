/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/walk.h"

#include "runtime/unwind/call_site.h"

#include <string.h>

#define MAX_EPILOGUE 32 /* instructions */

static struct sw_snapshot *snapshot_of(struct sw_walk *walk)
{
	return (struct sw_snapshot *)walk;
}

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	return snapshot_of(walk)->ops->find_stack(snapshot_of(walk), address, stack);
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	const size_t size = walk->given.cpu->word_size;

	*value = 0;
	if (snapshot_of(walk)->ops->note_stack_read)
		snapshot_of(walk)->ops->note_stack_read(snapshot_of(walk), address);
	return snapshot_of(walk)->ops->read(snapshot_of(walk), address, value, size) == size;
}

/* A snapshot seldom has code, so that is read from the file. */
static size_t read_some(struct sw_snapshot *snapshot, sw_addr address, void *bytes, size_t size)
{
	const size_t held = snapshot->ops->read(snapshot, address, bytes, size);
	const size_t in_page = SW_SMALLEST_PAGE - (size_t)(address % SW_SMALLEST_PAGE);
	const struct sw_code_file *file;
	uint64_t offset;

	if (held || (snapshot->ops->is_writable && snapshot->ops->is_writable(snapshot, address)))
		return held;
	file = snapshot->ops->file_at(snapshot, address, &offset);
	if (!file || offset >= file->size)
		return 0;
	size = size < in_page ? size : in_page;
	size = size < file->size - offset ? size : (size_t)(file->size - offset);
	memcpy(bytes, file->bytes + offset, size);
	return size;
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	for (size_t done = 0, more; done < size; done += more) {
		more = read_some(snapshot_of(walk), address + done, (char *)bytes + done,
				 size - done);
		if (!more)
			return false;
	}
	return true;
}

bool sw_snapshot_read(struct sw_snapshot *snapshot, sw_addr address, void *bytes, unsigned size)
{
	return read_bytes(&snapshot->walk, address, bytes, size);
}

static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	*code = (struct sw_code){ .flags = SW_CODE_TRANSIENT };
	return snapshot_of(walk)->ops->is_code(snapshot_of(walk), address);
}

/*
 * True if the code comes to a return, or to a call that would overwrite its slot, and has not
 * loaded it.
 */
static bool is_restored_already(struct sw_walk *walk, unsigned number)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	struct sw_instruction next;
	sw_addr pc = walk->frame.pc;
	sw_u8 code[SW_CODE_WINDOW];

	for (unsigned step = 0; step < MAX_EPILOGUE; step++) {
		cpu->decode(code, sw_read_code(walk, pc, code, sizeof(code)), pc, &next);
		if (next.operation == SW_OP_RETURN || next.operation == SW_OP_CALL)
			return true;
		if (next.operation == SW_OP_TRAP || next.operation == SW_OP_LEAVE ||
		    (next.operation == SW_OP_LOAD && sw_instruction_lists(&next, number)))
			return false;
		if (next.operation != SW_OP_JUMP)
			pc += next.length;
		else if (next.is_indirect || !sw_destination(walk, &next, NULL, &pc))
			return false;
	}
	return false;
}

/* On x86, a rule goes on naming a register's slot after the epilogue has popped it. */
static void drop_popped_saves(struct sw_walk *walk, struct sw_rule *rule)
{
	const struct sw_cpu *cpu = walk->given.cpu;
	unsigned kept = 0;

	if (rule->kind != SW_RULE_FRAME || rule->cfa.kind != SW_CFA_REGISTER ||
	    rule->cfa.base != cpu->sp || sw_has_link(cpu))
		return;
	for (unsigned i = 0; i < rule->save_count; i++) {
		const struct sw_location save = rule->saves[i];

		if (save.kind != SW_LOCATION_AT_CFA ||
		    (sw_s64)rule->cfa.offset + save.offset >= 0 ||
		    !is_restored_already(walk, save.target))
			rule->saves[kept++] = save;
	}
	rule->save_count = (sw_u8)kept;
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	struct sw_snapshot *snapshot = snapshot_of(walk);
	uint64_t offset = 0;
	const struct sw_code_file *file = snapshot->ops->file_at(snapshot, site, &offset);

	sw_code_file_rule(file, walk->given.cpu, offset, rule);
	if (snapshot->lacks_red_zone && site == walk->frame.pc &&
	    (walk->frame.mark & SW_MARK_METHOD) == SW_METHOD_REGISTERS)
		drop_popped_saves(walk, rule);
	return SW_METHOD_TABLE;
}

static enum sw_maker find_maker(struct sw_walk *walk, sw_addr site)
{
	struct sw_snapshot *snapshot = snapshot_of(walk);
	uint64_t offset = 0;
	const struct sw_code_file *file = snapshot->ops->file_at(snapshot, site, &offset);
	const struct sw_span *span =
		file && file->table_bytes ? sw_table_code_span(&file->table, offset, 1) : NULL;
	enum sw_maker maker;
	sw_addr flag;
	sw_u8 is_on = 0;

	if (!span)
		return snapshot->ops->is_generated(snapshot, site) ? SW_MAKER_JIT : SW_MAKER_OTHER;
	maker = sw_table_maker(&file->table, span, site - (offset - span->file_offset), &flag);
	if (flag && !snapshot->ops->read(snapshot, flag, &is_on, 1) && snapshot->ops->read_setting)
		snapshot->ops->read_setting(snapshot, flag, &is_on, 1);
	return !flag || is_on ? maker : SW_MAKER_UNKNOWN;
}

void sw_snapshot_walk(struct sw_snapshot *snapshot, struct sw_frames *frames, unsigned limit)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule,
						.find_maker = find_maker };

	snapshot->walk.given.ops = &ops;
	snapshot->walk.given.may_guess = true;
	sw_walk_start(&snapshot->walk, 0);
	sw_walk_frames(&snapshot->walk, frames, limit);
}
