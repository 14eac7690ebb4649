/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Rows for the code that starts and ends a program or library. The C runtime's start files give it
 * no unwind data, but the ELF headers say where it is entered, and from there the code tells.
 */
#include "formats/cursor.h"
#include "objfile/alias.h"
#include "objfile/load_relocations.h"
#include "translator/sources/code_flow.h"
#include "translator/sources/sources.h"

#include <stdlib.h>
#include <string.h>

#define MAX_READ (1 << 20) /* bytes of the dynamic section, or of an array of functions */

/* The value of a tag in the dynamic section, or 0. */
static sw_u64 dynamic_value(const struct sw_object *object, struct sw_contents dynamic,
			    sw_u64 wanted)
{
	struct sw_cursor cursor = sw_cursor_over(dynamic.bytes, dynamic.size);
	unsigned word = object->file.cpu->word_size;

	for (sw_u64 tag; (tag = sw_cursor_unsigned(&cursor, word)) != DT_NULL;) {
		sw_u64 value = sw_cursor_unsigned(&cursor, word);

		if (tag == wanted)
			return value;
	}
	return 0;
}

static void add_array(struct sw_code_flow *flow, sw_addr address, sw_u64 size)
{
	const struct sw_elf_file *file = &flow->object->file;
	struct sw_contents array =
		sw_elf_read_address(file, address, size < MAX_READ ? size : MAX_READ);
	struct sw_cursor cursor = sw_cursor_over(array.bytes, array.size);
	sw_load_relocations relocations;
	bool has_blanks = false;

	while (sw_cursor_left(&cursor)) {
		sw_addr function = sw_cursor_unsigned(&cursor, file->cpu->word_size);

		has_blanks |= !function;
		sw_code_flow_add_entry(flow, function);
	}
	/* lld puts the addresses only in the relocations, which are too many to read for nothing.
	 */
	relocations = sw_read_load_relocations(file->elf, address, has_blanks ? array.size : 0);
	for (size_t i = 0; i < relocations.count; i++)
		if (relocations.items[i].is_relative && relocations.items[i].has_addend)
			sw_code_flow_add_entry(flow, relocations.items[i].addend);
	free(relocations.items);
	free(array.bytes);
}

static void add_from_dynamic(struct sw_code_flow *flow, struct sw_contents dynamic)
{
	const struct sw_object *object = flow->object;

	sw_code_flow_add_entry(flow, dynamic_value(object, dynamic, DT_INIT));
	sw_code_flow_add_entry(flow, dynamic_value(object, dynamic, DT_FINI));
	add_array(flow, dynamic_value(object, dynamic, DT_INIT_ARRAY),
		  dynamic_value(object, dynamic, DT_INIT_ARRAYSZ));
	add_array(flow, dynamic_value(object, dynamic, DT_FINI_ARRAY),
		  dynamic_value(object, dynamic, DT_FINI_ARRAYSZ));
}

static void add_from_sections(struct sw_code_flow *flow)
{
	static const char *const functions[] = { ".init", ".fini" };
	static const unsigned arrays[] = { SHT_INIT_ARRAY, SHT_FINI_ARRAY };
	const struct sw_elf_file *file = &flow->object->file;
	struct sw_elf_symbols symbols = sw_object_symbols(flow->object);
	const struct sw_elf_section *section;
	struct sw_elf_symbol symbol;

	for (size_t i = 0; i < SW_COUNT(functions); i++) {
		section = sw_elf_section(file, functions[i]);
		/* On arm32 only the symbol tells which instruction set the function is in. */
		if (section && !file->cpu->mode_mask)
			sw_code_flow_add_entry(flow, section->address);
		else if (section && sw_elf_find_symbol(&symbols, i ? "_fini" : "_init", &symbol))
			sw_code_flow_add_entry(flow, symbol.entry.st_value);
	}
	for (size_t i = 0; i < SW_COUNT(arrays); i++)
		if ((section = sw_elf_section_of_type(file, arrays[i])))
			add_array(flow, section->address, section->header.sh_size);
}

/* Where the symbols say that the function at the entry point ends, or 0. */
static sw_addr entry_function_end(const struct sw_object *object, sw_addr entry)
{
	struct sw_elf_symbols symbols = sw_object_symbols(object);
	struct sw_elf_symbol symbol;
	sw_addr end = symbols.count ? sw_object_code_end(object, entry) : 0;

	for (size_t i = 0; sw_elf_symbol(&symbols, i, &symbol); i++) {
		if (!symbol.section || !(symbol.section->header.sh_flags & SHF_EXECINSTR) ||
		    !sw_is_symbol_name(symbol.name))
			continue;
		if (symbol.address == entry && symbol.entry.st_size)
			return entry + symbol.entry.st_size;
		if (symbol.address > entry && symbol.address < end)
			end = symbol.address;
	}
	return end;
}

/*
 * The code at a program's entry point has no caller. It is followed in a straight line. A call may
 * never return, so what comes after one counts only inside the function's symbol, and only if it
 * does not return like another function.
 */
static void add_entry_point(struct sw_code_flow *flow, bool calls_return)
{
	const struct sw_cpu *cpu = flow->object->file.cpu;
	sw_addr pc = flow->object->file.header.e_entry, start = sw_pc_address(cpu, pc);
	sw_addr end = 0, after_call = 0, limit = 0;
	struct sw_instruction instruction;
	struct sw_rule rule;

	while ((!after_call || end < limit) && sw_code_flow_decode(flow, pc, &instruction)) {
		if (instruction.operation == SW_OP_RETURN ||
		    (instruction.operation == SW_OP_LOAD &&
		     sw_instruction_may_jump(&instruction))) {
			end = after_call;
			break;
		}
		pc += instruction.length;
		end = sw_pc_address(cpu, pc);
		if (instruction.operation == SW_OP_JUMP || instruction.operation == SW_OP_STUB)
			break;
		if (instruction.operation == SW_OP_CALL && !after_call) {
			after_call = end;
			limit = calls_return ? ~(sw_addr)0
					     : entry_function_end(flow->object, start);
		}
	}
	if (!end)
		return;
	sw_rule_init(&rule, SW_RULE_END);
	sw_runs_add_row(
		&flow->runs,
		(struct sw_row){ .start = start, .value = sw_intern_rule(flow->rules, &rule) });
	sw_runs_keep(&flow->runs, end);
}

/* Old linkers point a library's entry at whatever function comes first. */
static bool is_program(const struct sw_object *object, struct sw_contents dynamic)
{
	GElf_Phdr segment;

	return object->file.header.e_type == ET_EXEC ||
	       sw_elf_segment(&object->file, PT_INTERP, &segment) ||
	       (dynamic_value(object, dynamic, DT_FLAGS_1) & DF_1_PIE);
}

/* Its entry code calls its own functions, and then jumps to the program's. */
static bool is_dynamic_linker(const struct sw_object *object, struct sw_contents dynamic)
{
	static const char prefix[] = "ld-linux";
	sw_u64 name = dynamic_value(object, dynamic, DT_SONAME);
	struct sw_contents text =
		sw_elf_read_address(&object->file, dynamic_value(object, dynamic, DT_STRTAB) + name,
				    name ? strlen(prefix) : 0);
	bool matches = text.size == strlen(prefix) && !memcmp(text.bytes, prefix, text.size);

	free(text.bytes);
	return matches;
}

sw_rows sw_derive_startup_rules(struct sw_object *object, struct sw_interner *rules,
				const sw_rows *described)
{
	struct sw_code_flow flow = { .object = object, .rules = rules, .described = described };
	struct sw_contents dynamic = { 0 };
	GElf_Phdr segment;

	if (object->kind != SW_OBJECT_USER || sw_lacks_code(object->file.elf))
		return (sw_rows){ 0 };
	if (sw_elf_segment(&object->file, PT_DYNAMIC, &segment))
		dynamic = sw_elf_read_address(&object->file, segment.p_vaddr,
					      segment.p_filesz < MAX_READ ? segment.p_filesz
									  : MAX_READ);
	if (is_program(object, dynamic))
		add_entry_point(&flow, false);
	else if (is_dynamic_linker(object, dynamic))
		add_entry_point(&flow, true);
	if (dynamic.bytes)
		add_from_dynamic(&flow, dynamic);
	else
		add_from_sections(&flow);
	free(dynamic.bytes);
	return sw_code_flow_finish(&flow);
}
