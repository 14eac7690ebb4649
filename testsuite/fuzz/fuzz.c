/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "fuzz.h"
#include "runtime/unwind/cpu/machines.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPANS_TRIED 8
#define PLACES_TRIED 16

uint64_t take_number(struct input *input, unsigned size)
{
	uint64_t number = 0;

	for (unsigned i = 0; i < size && input->size; i++, input->size--)
		number |= (uint64_t)*input->bytes++ << 8 * i;
	return number;
}

struct input take_bytes(struct input *input, size_t size)
{
	size_t taken = size < input->size ? size : input->size;
	/* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): ASan gives an empty block */
	struct input part = { memcpy(malloc(taken), input->bytes, taken), taken };

	input->bytes += taken;
	input->size -= taken;
	return part;
}

void drop(struct input part)
{
	free((void *)part.bytes);
}

const struct sw_cpu *take_cpu(struct input *input)
{
	static const unsigned machines[] = { EM_X86_64, EM_386, EM_AARCH64, EM_ARM };

	return sw_cpu_for_machine(machines[take_number(input, 1) % SW_COUNT(machines)]);
}

void write_input(const char *path, struct input input)
{
	FILE *file = fopen(path, "w");

	if (!file || fwrite(input.bytes, 1, input.size, file) != input.size || fclose(file) != 0)
		abort();
}

static struct input read_and_close(FILE *file)
{
	long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
	uint8_t *bytes;

	assert(size >= 0);
	bytes = calloc((size_t)size + 1, 1);
	rewind(file);
	if (fread(bytes, 1, (size_t)size, file) != (size_t)size || fclose(file) != 0)
		abort();
	return (struct input){ bytes, (size_t)size };
}

struct input read_output(const char *path)
{
	return read_and_close(fopen(path, "r"));
}

struct input capture_output(int (*command)(int, char **), char **arguments, int *status)
{
	/* Not a memory stream, which would not survive a command's setvbuf. */
	FILE *real = stdout, *output = tmpfile();
	int count = 0;

	while (arguments[count])
		count++;
	optind = 0;
	assert(output);
	stdout = output;
	*status = command(count, arguments);
	stdout = real;
	return read_and_close(output);
}

size_t count_of(const char *text, struct input within)
{
	size_t count = 0, size = strlen(text);

	for (size_t i = 0; i + size <= within.size; i++)
		count += within.bytes[i] == (uint8_t)*text && !memcmp(within.bytes + i, text, size);
	return count;
}

static void check_location(const struct sw_cpu *cpu, const struct sw_location *location)
{
	assert(location->kind < SW_LOCATION_KINDS);
	assert(location->base < cpu->register_count && location->target < cpu->register_count);
}

void check_rule(const struct sw_cpu *cpu, const struct sw_rule *rule)
{
	assert(rule->kind < SW_RULE_KINDS && !(rule->flags & ~SW_RULE_FLAGS));
	if (rule->kind != SW_RULE_FRAME)
		return;
	assert(rule->cfa.kind < SW_CFA_KINDS && rule->save_count <= SW_MAX_REGISTERS);
	assert(rule->cfa.base < cpu->register_count && rule->cfa.index < cpu->register_count);
	check_location(cpu, &rule->return_address);
	for (unsigned i = 0; i < rule->save_count; i++)
		check_location(cpu, &rule->saves[i]);
}

static void check_text(const struct sw_table *table, const char *text)
{
	assert(text + strlen(text) < table->strings + sw_table_count(table, SW_PART_STRINGS));
}

static void look_in_span(const struct sw_table *table, const struct sw_span *span, sw_u64 offset)
{
	const struct sw_symbol *symbol = sw_table_symbol(table, span, offset);
	struct sw_rule rule;
	const char *file;
	sw_u32 line;

	sw_table_rule(table, span, offset, &rule);
	check_rule(table->cpu, &rule);
	if (symbol)
		check_text(table, table->strings + symbol->name);
	if (sw_table_line(table, span, offset, &file, &line))
		check_text(table, file);
}

void look_up(const struct sw_table *table, sw_addr address)
{
	const struct sw_span *span = sw_table_span_at(table, address);

	if (span)
		look_in_span(table, span, address - span->address);
}

void look_around(const struct sw_table *table)
{
	for (sw_u32 i = 0; i < sw_table_count(table, SW_PART_SPANS) && i < SPANS_TRIED; i++) {
		const struct sw_span *span = &table->spans[i];
		sw_u64 end = (sw_u64)span->ruled.first + span->ruled.count;

		check_text(table, table->strings + span->name);
		check_text(table, table->strings + span->anchor_name);
		sw_table_code_span(table, span->file_offset, span->size);
		look_in_span(table, span, span->ruled.first - 1ULL);
		look_in_span(table, span, end);
		for (sw_u64 place = 0; place < PLACES_TRIED; place++) {
			look_in_span(table, span, span->size * place / PLACES_TRIED);
			look_in_span(table, span,
				     end - 1 - span->ruled.count * place / PLACES_TRIED);
		}
	}
}
