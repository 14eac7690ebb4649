/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/sources/code_flow.h"

#include "translator/intern_rule.h"
#include "translator/sources/frame_shape.h"

#include <stdlib.h>

/* In instructions. The start files have about 100, and 25 in their longest function. */
#define MAX_PER_FUNCTION 256
#define MAX_PER_OBJECT 8192

/* An instruction, and the frame before it. */
struct node {
	sw_addr pc;
	struct sw_frame_shape shape;
	unsigned conditionals; /* how many instructions from here on are in a Thumb IT block */
	struct sw_instruction instruction;
	unsigned next[2], next_count;
	bool leads_out;
};

struct function {
	struct sw_code_flow *flow;
	const struct sw_cpu *cpu;
	struct node nodes[MAX_PER_FUNCTION];
	unsigned count;
};

static bool is_described(const struct sw_code_flow *flow, sw_addr pc)
{
	size_t count = sw_rows_through(flow->described, sw_pc_address(flow->object->file.cpu, pc));

	return count && flow->described->items[count - 1].value;
}

bool sw_code_flow_decode(struct sw_code_flow *flow, sw_addr pc, struct sw_instruction *instruction)
{
	const struct sw_cpu *cpu = flow->object->file.cpu;
	sw_addr address = sw_pc_address(cpu, pc), end = sw_object_code_end(flow->object, address);
	struct sw_contents code;

	if (!end || is_described(flow, pc) || flow->decoded++ >= MAX_PER_OBJECT)
		return false;
	code = sw_elf_read_address(&flow->object->file, address,
				   end - address < SW_CODE_WINDOW ? end - address : SW_CODE_WINDOW);
	if (!code.bytes)
		return false;
	cpu->decode(code.bytes, (unsigned)code.size, pc, instruction);
	free(code.bytes);
	return instruction->operation != SW_OP_TRAP;
}

void sw_code_flow_add_entry(struct sw_code_flow *flow, sw_addr pc)
{
	pc &= flow->object->file.cpu->address_mask;
	if (!is_described(flow, pc) && flow->entries.count < MAX_PER_OBJECT)
		sw_intern(&flow->entries, &pc, sizeof(pc));
}

static bool go_on(struct function *function, struct node *from, sw_addr pc,
		  const struct sw_frame_shape *shape, unsigned conditionals)
{
	unsigned number = 0;
	struct node *to;

	pc &= function->cpu->address_mask;
	while (number < function->count && function->nodes[number].pc != pc)
		number++;
	if (number == MAX_PER_FUNCTION)
		return false;
	to = &function->nodes[number];
	if (number == function->count) {
		*to = (struct node){ .pc = pc, .shape = *shape, .conditionals = conditionals };
		function->count++;
	}
	from->next[from->next_count++] = number;
	return to->conditionals == conditionals && !memcmp(&to->shape, shape, sizeof(*shape));
}

static bool go_out(const struct function *function, struct node *from,
		   const struct sw_frame_shape *shape)
{
	from->leads_out = true;
	return sw_frame_shape_is_empty(function->cpu, shape);
}

static bool is_direct(const struct sw_instruction *instruction)
{
	return instruction->base == SW_NO_REGISTER && instruction->index == SW_NO_REGISTER &&
	       !instruction->is_indirect;
}

static bool follow(struct function *function, struct node *node)
{
	const struct sw_instruction *instruction = &node->instruction;
	unsigned operation, left = node->conditionals ? node->conditionals - 1 : 0;
	struct sw_frame_shape shape = node->shape;
	sw_addr next;

	if (!sw_code_flow_decode(function->flow, node->pc, &node->instruction) ||
	    !sw_frame_shape_apply(function->cpu, &shape, instruction))
		return false;
	operation = instruction->operation;
	next = node->pc + instruction->length;
	if (operation == SW_OP_IF_THEN)
		left = 4 - (unsigned)__builtin_ctz((unsigned)instruction->offset | 8);
	if ((node->conditionals || instruction->condition != SW_ALWAYS ||
	     operation == SW_OP_BRANCH) &&
	    !go_on(function, node, next, &node->shape, left))
		return false;
	if (operation == SW_OP_CALL || !sw_instruction_may_jump(instruction))
		return go_on(function, node, next, &shape, left);
	if ((operation == SW_OP_BRANCH || (operation == SW_OP_JUMP && is_direct(instruction))) &&
	    !is_described(function->flow, instruction->offset & function->cpu->address_mask))
		return go_on(function, node, instruction->offset, &shape, 0);
	return go_out(function, node, &shape);
}

static bool all_lead_out(struct function *function)
{
	unsigned known = 0, before;

	do {
		before = known;
		known = 0;
		for (unsigned i = function->count; i--;) {
			struct node *node = &function->nodes[i];

			for (unsigned j = 0; j < node->next_count; j++)
				node->leads_out |= function->nodes[node->next[j]].leads_out;
			known += node->leads_out;
		}
	} while (known > before && known < function->count);
	return known == function->count;
}

/* Where sp is restored from fp, nothing has shown that each callee left sp as it was. */
static void keep(const struct function *function)
{
	const struct node *end = function->nodes + function->count;
	struct sw_code_flow *flow = function->flow;
	bool prefer_fp = false;
	struct sw_rule rule;

	for (const struct node *node = function->nodes; node < end; node++)
		prefer_fp |= sw_restores_sp(function->cpu, &node->instruction);
	for (const struct node *node = function->nodes; node < end; node++) {
		sw_addr address = sw_pc_address(function->cpu, node->pc);

		sw_frame_shape_rule(function->cpu, &node->shape, prefer_fp, &rule);
		sw_runs_add_row(&flow->runs,
				(struct sw_row){ .start = address,
						 .value = sw_intern_rule(flow->rules, &rule) });
		sw_runs_keep(&flow->runs, address + node->instruction.length);
		if (node->instruction.operation == SW_OP_CALL && is_direct(&node->instruction))
			sw_code_flow_add_entry(flow, node->instruction.offset);
	}
}

static void derive(struct function *function, sw_addr entry)
{
	function->nodes[0] = (struct node){ .pc = entry };
	function->count = 1;
	sw_frame_shape_init(function->cpu, &function->nodes[0].shape);
	for (unsigned i = 0; i < function->count; i++)
		if (!follow(function, &function->nodes[i]))
			return;
	if (all_lead_out(function))
		keep(function);
}

sw_rows sw_code_flow_finish(struct sw_code_flow *flow)
{
	struct function *function = sw_calloc(1, sizeof(*function));

	function->flow = flow;
	function->cpu = flow->object->file.cpu;
	for (uint32_t i = 0; i < flow->entries.count; i++)
		derive(function, *(const sw_addr *)sw_interned(&flow->entries, i));
	free(function);
	sw_interner_deinit(&flow->entries);
	return sw_runs_flatten(&flow->runs);
}
