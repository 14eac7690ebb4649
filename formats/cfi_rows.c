/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Runs call frame instructions. A row is drafted in a struct sw_rule whose `saves` are indexed by
 * register, so a look-up needs no storage but the rule that it returns.
 */
#include "cfi_private.h"

#define SW_ANY_COLUMN 0xffffffffU
/* Each DW_CFA_restore reads the CIE again, so its size bounds the time that an FDE can take. */
#define SW_CFI_MAX_CIE_PROGRAM 1024

enum sw_cfa_form { SW_CFA_UNSET, SW_CFA_FROM_REGISTER, SW_CFA_MATCHED, SW_CFA_UNMATCHED };

struct sw_cfi_machine {
	const struct sw_cfi_section *section;
	const struct sw_cfi_cie *cie;
	struct sw_cfi_state *state;
	struct sw_rule *draft;
};

/* Whether a DWARF register can hold a saved value. The pc cannot, though it has a number. */
static sw_bool sw_holds_value(const struct sw_cpu *cpu, sw_u64 number)
{
	return number < cpu->value_count;
}

static struct sw_location sw_in_register(const struct sw_cpu *cpu, sw_u64 number)
{
	if (!sw_holds_value(cpu, number))
		return (struct sw_location){ .kind = SW_LOCATION_UNSUPPORTED };
	return (struct sw_location){ .kind = SW_LOCATION_REGISTER_PLUS, .base = (sw_u8)number };
}

/* Hand-written code for a 32-bit CPU may spell a negative offset as a large one. */
static sw_s64 sw_signed_offset(const struct sw_cpu *cpu, sw_u64 value)
{
	return cpu->word_size == 4 ? (sw_s32)value : (sw_s64)value;
}

SW_INLINE struct sw_location sw_location_of(const struct sw_cpu *cpu,
					    struct sw_cfi_instruction instruction, const sw_u8 *end)
{
	sw_s64 offset = sw_signed_offset(cpu, instruction.value);
	sw_size size = (sw_size)instruction.value;

	switch (instruction.action) {
	case SW_CFI_UNDEFINED:
		return (struct sw_location){ .kind = SW_LOCATION_UNDEFINED };
	case SW_CFI_IN_REGISTER:
		return sw_in_register(cpu, instruction.value);
	case SW_CFI_AT_EXPRESSION:
	case SW_CFI_IS_EXPRESSION:
		return sw_cfi_match_location(cpu, end - size, size,
					     instruction.action == SW_CFI_IS_EXPRESSION);
	default:
		if (!sw_fits_s32(offset))
			return (struct sw_location){ .kind = SW_LOCATION_UNSUPPORTED };
		return (struct sw_location){ .offset = (sw_s32)offset,
					     .kind = instruction.action == SW_CFI_AT_OFFSET
							     ? SW_LOCATION_AT_CFA
							     : SW_LOCATION_CFA_PLUS };
	}
}

static void sw_forget_column(const struct sw_cfi_machine *machine, sw_u32 column)
{
	if (column == machine->cie->return_column)
		machine->draft->return_address = sw_in_register(machine->section->cpu, column);
	else if (column < SW_MAX_REGISTERS)
		machine->state->described &= ~(1U << column);
}

/* Carries out an instruction that edits the row. `end` is where it ends. */
static void sw_edit_row(const struct sw_cfi_machine *machine, struct sw_cfi_instruction instruction,
			const sw_u8 *end)
{
	const struct sw_cpu *cpu = machine->section->cpu;
	struct sw_cfi_state *state = machine->state;
	enum sw_cfi_action action = instruction.action;
	sw_u32 column = instruction.column;

	if (action == SW_CFI_CFA || action == SW_CFI_CFA_OFFSET)
		state->cfa_offset = sw_signed_offset(cpu, instruction.value);
	if (action == SW_CFI_CFA || action == SW_CFI_CFA_REGISTER) {
		/* After an expression, the earlier offset holds again, as in libgcc and gdb. */
		state->cfa_register = (sw_u8)column;
		state->cfa_form =
			sw_holds_value(cpu, column) ? SW_CFA_FROM_REGISTER : SW_CFA_UNMATCHED;
	} else if (action == SW_CFI_CFA_EXPRESSION) {
		sw_size size = (sw_size)instruction.value;

		state->cfa_form = sw_cfi_match_cfa(cpu, end - size, size, &machine->draft->cfa)
					  ? SW_CFA_MATCHED
					  : SW_CFA_UNMATCHED;
	} else if (action == SW_CFI_TOGGLE_SIGNED) {
		machine->draft->flags ^= SW_RULE_SIGNED_RETURN;
	} else if (action == SW_CFI_RESTORE) {
		sw_forget_column(machine, column);
	} else if (action > SW_CFI_RESTORE && column == machine->cie->return_column) {
		machine->draft->return_address = sw_location_of(cpu, instruction, end);
	} else if (action > SW_CFI_RESTORE && sw_holds_value(cpu, column)) {
		machine->draft->saves[column] = sw_location_of(cpu, instruction, end);
		state->described |= 1U << column;
	}
}

/* Runs the CIE's instructions: all, or those for one column, which is how a rule is restored. */
static sw_bool sw_run_cie(const struct sw_cfi_machine *machine, sw_u32 only)
{
	struct sw_cursor program =
		sw_cursor_over(machine->cie->program, machine->cie->program_size);

	while (sw_cursor_left(&program)) {
		struct sw_cfi_instruction next =
			sw_cfi_decode(machine->section, machine->cie, &program);

		if (next.action == SW_CFI_DAMAGED ||
		    (next.action >= SW_CFI_ADVANCE && next.action <= SW_CFI_RECALL))
			return 0;
		if (only == SW_ANY_COLUMN || (next.action >= SW_CFI_RESTORE && next.column == only))
			sw_edit_row(machine, next, program.next);
	}
	return 1;
}

static sw_bool sw_start_draft(const struct sw_cfi_machine *machine)
{
	*machine->state = (struct sw_cfi_state){ .cfa_form = SW_CFA_UNSET };
	sw_rule_init(machine->draft, SW_RULE_FRAME);
	machine->draft->flags = machine->cie->is_signal_frame ? SW_RULE_INTERRUPT : 0;
	sw_forget_column(machine, machine->cie->return_column);
	return machine->cie->program_size <= SW_CFI_MAX_CIE_PROGRAM &&
	       sw_run_cie(machine, SW_ANY_COLUMN);
}

SW_INLINE void sw_run_edit(const struct sw_cfi_machine *machine,
			   struct sw_cfi_instruction instruction, const sw_u8 *end)
{
	sw_edit_row(machine, instruction, end);
	if (instruction.action == SW_CFI_RESTORE && instruction.column != SW_ANY_COLUMN)
		sw_run_cie(machine, instruction.column);
}

static enum sw_rule_kind sw_draft_kind(const struct sw_cpu *cpu, const struct sw_cfi_state *state,
				       const struct sw_rule *draft)
{
	if (draft->return_address.kind == SW_LOCATION_UNDEFINED)
		return SW_RULE_END;
	if (state->cfa_form == SW_CFA_UNSET)
		return SW_RULE_NONE;
	if (state->cfa_form == SW_CFA_UNMATCHED ||
	    (state->cfa_form == SW_CFA_FROM_REGISTER && !sw_fits_s32(state->cfa_offset)) ||
	    draft->return_address.kind == SW_LOCATION_UNSUPPORTED ||
	    ((state->described >> cpu->sp & 1) &&
	     draft->saves[cpu->sp].kind == SW_LOCATION_UNSUPPORTED))
		return SW_RULE_UNSUPPORTED;
	return SW_RULE_FRAME;
}

/* Whether this is the default of rule.h for its register, and so need not be stored. */
static sw_bool sw_is_implied(const struct sw_cpu *cpu, const struct sw_location *save)
{
	if (save->target == cpu->sp)
		return save->kind == SW_LOCATION_CFA_PLUS && !save->offset;
	if (!(cpu->callee_saved >> save->target & 1))
		return save->kind == SW_LOCATION_UNDEFINED;
	return save->kind == SW_LOCATION_REGISTER_PLUS && save->base == save->target &&
	       !save->offset;
}

/* `rule` may be the draft itself. */
static void sw_finish_row(const struct sw_cpu *cpu, const struct sw_cfi_state *state,
			  const struct sw_rule *draft, struct sw_rule *rule)
{
	enum sw_rule_kind kind = sw_draft_kind(cpu, state, draft);
	sw_u8 count = 0;

	if (kind != SW_RULE_FRAME) {
		sw_rule_init(rule, kind);
		return;
	}
	rule->kind = SW_RULE_FRAME;
	rule->flags = draft->flags;
	rule->return_address = draft->return_address;
	rule->cfa = state->cfa_form == SW_CFA_MATCHED
			    ? draft->cfa
			    : (struct sw_cfa){ .base = state->cfa_register,
					       .offset = (sw_s32)state->cfa_offset };
	for (sw_u32 left = state->described; left; left &= left - 1) {
		struct sw_location save = draft->saves[__builtin_ctz(left)];

		/*
		 * Losing this register does not stop the step. A later rule that needs it reports
		 * the loss.
		 */
		if (save.kind == SW_LOCATION_UNSUPPORTED)
			save.kind = SW_LOCATION_UNDEFINED;
		save.target = (sw_u8)__builtin_ctz(left);
		if (!sw_is_implied(cpu, &save))
			rule->saves[count++] = save;
	}
	rule->save_count = count;
}

/* Reads an instruction, and applies it to *location, which counts from the FDE's start. */
SW_INLINE struct sw_cfi_instruction sw_fetch(const struct sw_cfi_section *section,
					     const struct sw_cfi_fde *fde,
					     struct sw_cursor *program, sw_u64 *location)
{
	struct sw_cfi_instruction next = sw_cfi_decode(section, &fde->cie, program);
	sw_u64 target;

	if (next.action != SW_CFI_ADVANCE && next.action != SW_CFI_SET_LOCATION)
		return next;
	target = next.action == SW_CFI_ADVANCE ? *location + next.value : next.value - fde->start;
	if (target < *location || (next.action == SW_CFI_SET_LOCATION && next.value < fde->start))
		next.action = SW_CFI_DAMAGED;
	else
		next.action = SW_CFI_ADVANCE;
	*location = target;
	return next;
}

SW_API void sw_cfi_rows_init(struct sw_cfi_rows *rows, const struct sw_cfi_section *section,
			     const struct sw_cfi_fde *fde)
{
	struct sw_cfi_machine machine = { section, &fde->cie, &rows->drafts[0].state,
					  &rows->drafts[0].rule };

	rows->section = section;
	rows->fde = fde;
	rows->program = sw_cursor_over(fde->program, fde->program_size);
	rows->location = 0;
	rows->depth = 0;
	rows->fault = sw_start_draft(&machine) ? SW_NULL : "its CIE has a bad instruction";
}

/* Runs instructions until the location moves on. Returns null, or what is wrong. */
static const char *sw_run_row(struct sw_cfi_rows *rows)
{
	const struct sw_cfi_fde *fde = rows->fde;
	sw_u64 start = rows->location;

	while (rows->location == start) {
		struct sw_cfi_draft *top = &rows->drafts[rows->depth];
		struct sw_cfi_machine machine = { rows->section, &fde->cie, &top->state,
						  &top->rule };
		struct sw_cfi_instruction next;

		if (!sw_cursor_left(&rows->program)) {
			rows->location = fde->size;
			break;
		}
		next = sw_fetch(rows->section, fde, &rows->program, &rows->location);
		if (next.action == SW_CFI_DAMAGED)
			return "it has an unknown or damaged instruction";
		if (next.action == SW_CFI_REMEMBER) {
			if (rows->depth == SW_CFI_MAX_DEPTH)
				return "it remembers too many states";
			rows->drafts[++rows->depth] = *top;
		} else if (next.action == SW_CFI_RECALL) {
			if (!rows->depth)
				return "it restores a state that it did not remember";
			rows->depth--;
		} else if (next.action > SW_CFI_RECALL) {
			sw_run_edit(&machine, next, rows->program.next);
		}
	}
	return SW_NULL;
}

SW_API sw_bool sw_cfi_next_row(struct sw_cfi_rows *rows, struct sw_rule *rule)
{
	sw_u64 start = rows->location, size = rows->fde->size;

	if (rows->fault || start >= size)
		return 0;
	rows->fault = sw_run_row(rows);
	if (rows->fault)
		return 0;
	rows->start = rows->fde->start + start;
	rows->size = (rows->location < size ? rows->location : size) - start;
	sw_finish_row(rows->section->cpu, &rows->drafts[rows->depth].state,
		      &rows->drafts[rows->depth].rule, rule);
	return 1;
}

/*
 * Runs the FDE up to pc without a stack of remembered states, to save stack space. Instructions
 * between remember_state and its restore_state have no lasting effect, so they are skipped. If pc
 * turns out to lie between the two, the run goes back and executes them.
 */
static sw_bool sw_run_to(const struct sw_cfi_machine *machine, const struct sw_cfi_fde *fde,
			 sw_u64 target)
{
	struct sw_cursor program = sw_cursor_over(fde->program, fde->program_size);
	const sw_u8 *skipped = SW_NULL;
	sw_u64 location = 0, skipped_location = 0;
	unsigned entered = 0, skipping = 0;

	for (;;) {
		struct sw_cfi_instruction next;

		if (location > target || !sw_cursor_left(&program)) {
			if (!skipping)
				return 1;
			program.next = skipped;
			location = skipped_location;
			skipping = 0;
			entered++;
			continue;
		}
		next = sw_fetch(machine->section, fde, &program, &location);
		if (next.action == SW_CFI_DAMAGED)
			return 0;
		if (next.action == SW_CFI_REMEMBER) {
			if (entered + skipping == SW_CFI_MAX_DEPTH)
				return 0;
			if (!skipping++) {
				skipped = program.next;
				skipped_location = location;
			}
		} else if (next.action == SW_CFI_RECALL) {
			if (!skipping--)
				return 0;
		} else if (!skipping && next.action > SW_CFI_RECALL) {
			sw_run_edit(machine, next, program.next);
		}
	}
}

SW_API void sw_cfi_find_rule(const struct sw_cfi_section *section, const struct sw_cfi_index *index,
			     sw_addr pc, struct sw_rule *rule)
{
	struct sw_cfi_fde fde;
	struct sw_cfi_state state;
	struct sw_cfi_machine machine = { section, &fde.cie, &state, rule };

	if (sw_cfi_find_fde(section, index, pc, &fde) && sw_start_draft(&machine) &&
	    sw_run_to(&machine, &fde, pc - fde.start))
		sw_finish_row(section->cpu, &state, rule, rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
}
