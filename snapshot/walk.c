/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Lets the unwinder read stacks, code and rules from a dumped process. */
#include "snapshot/process.h"

struct core_walk {
	struct sw_walk walk;
	struct sw_core_process *process;
};

static struct sw_core_process *process_of(struct sw_walk *walk)
{
	return ((struct core_walk *)walk)->process;
}

static sw_bool find_stack(struct sw_walk *walk, sw_addr address, struct sw_range *stack)
{
	const struct sw_core_segment *segment =
		sw_core_segment_at(&process_of(walk)->core, address);

	if (!segment || !(segment->flags & PF_W))
		return false;
	*stack = segment->range;
	return true;
}

static sw_bool read_stack(struct sw_walk *walk, sw_addr address, sw_addr *value)
{
	return sw_core_word(&process_of(walk)->core, address, value);
}

/* Code is rarely dumped, so it is read from the file. Writable memory may differ from that. */
static bool read_byte(struct sw_core_process *process, sw_addr address, unsigned char *byte)
{
	const struct sw_core_segment *segment;
	const struct sw_core_object *object;
	uint64_t offset;

	if (sw_core_read(&process->core, address, byte, 1))
		return true;
	segment = sw_core_segment_at(&process->core, address);
	if (segment && (segment->flags & PF_W))
		return false;
	object = sw_core_object_at(process, address, &offset);
	if (!object || offset >= object->file_size)
		return false;
	*byte = (unsigned char)object->file_bytes[offset];
	return true;
}

static sw_bool read_bytes(struct sw_walk *walk, sw_addr address, void *bytes, unsigned size)
{
	for (unsigned i = 0; i < size; i++)
		if (!read_byte(process_of(walk), address + i, (unsigned char *)bytes + i))
			return false;
	return true;
}

/* gcore has no segment for a mapping that it leaves out, so then the file's own headers tell. */
static sw_bool find_code(struct sw_walk *walk, sw_addr address, struct sw_code *code)
{
	const struct sw_core_segment *segment =
		sw_core_segment_at(&process_of(walk)->core, address);
	const struct sw_core_object *object;
	uint64_t offset, linked;

	*code = (struct sw_code){ .flags = SW_CODE_TRANSIENT };
	if (segment)
		return (segment->flags & PF_X) != 0;
	object = sw_core_object_at(process_of(walk), address, &offset);
	return object && sw_core_object_address(object, offset, &linked);
}

static enum sw_method find_rule(struct sw_walk *walk, sw_addr site, struct sw_rule *rule)
{
	uint64_t offset = 0;
	const struct sw_core_object *object = sw_core_object_at(process_of(walk), site, &offset);
	const struct sw_span *span = object && object->table_bytes
					     ? sw_table_code_span(&object->table, offset, 1)
					     : NULL;

	if (span)
		sw_table_rule(&object->table, span, offset - span->file_offset, rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
	return SW_METHOD_TABLE;
}

void sw_core_walk_thread(struct sw_core_process *process, const struct sw_core_thread *thread,
			 struct sw_frames *frames, unsigned limit, struct sw_walk *result)
{
	static const struct sw_walk_ops ops = { .find_stack = find_stack,
						.read_stack = read_stack,
						.read_bytes = read_bytes,
						.find_code = find_code,
						.find_rule = find_rule };
	struct core_walk walk = { .walk.given = { .ops = &ops,
						  .cpu = process->core.cpu,
						  .may_guess = true,
						  .signature_mask = process->core.signature_mask },
				  .walk.anchor.registers = thread->registers,
				  .process = process };

	sw_walk_start(&walk.walk, 0);
	sw_walk_frames(&walk.walk, frames, limit);
	*result = walk.walk;
	result->given.ops = NULL;
}
