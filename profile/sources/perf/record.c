/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/record.h"

#include "runtime/unwind/cpu/machines.h"

#include <elf.h>
#include <stddef.h>

/* Older headers lack these. */
#define FORMAT_LOST (1U << 4)
#define BRANCH_HW_INDEX (1U << 17)
#define BRANCH_COUNTERS (1U << 19)

#define WORD sizeof(uint64_t)
#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static uint64_t word_if(struct sw_cursor *cursor, uint64_t is_there)
{
	return is_there ? sw_cursor_unsigned(cursor, WORD) : 0;
}

static struct sw_cursor take_words(struct sw_cursor *cursor, uint64_t count, uint64_t each)
{
	return sw_cursor_take(cursor, count > UINT16_MAX ? UINT64_MAX : count * each * WORD);
}

static uint64_t count_bits(uint64_t bits)
{
	return (uint64_t)__builtin_popcountll(bits);
}

static void read_task_and_time(struct sw_cursor *cursor, uint64_t fields,
			       struct sw_perf_record *record)
{
	const uint64_t ids = word_if(cursor, fields & PERF_SAMPLE_TID);

	record->pid = (uint32_t)ids;
	record->tid = (uint32_t)(ids >> 32);
	record->time = word_if(cursor, fields & PERF_SAMPLE_TIME);
}

static void skip_counters(struct sw_cursor *cursor, uint64_t format)
{
	const uint64_t count = format & PERF_FORMAT_GROUP ? sw_cursor_unsigned(cursor, WORD) : 1;

	take_words(cursor, 1,
		   count_bits(format &
			      (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
	take_words(cursor, count, 1 + count_bits(format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

static void skip_branches(struct sw_cursor *cursor, uint64_t kinds)
{
	const uint64_t count = sw_cursor_unsigned(cursor, WORD);

	word_if(cursor, kinds & BRANCH_HW_INDEX);
	take_words(cursor, count, kinds & BRANCH_COUNTERS ? 4 : 3);
}

static void read_sample(struct sw_cursor *cursor, const struct perf_event_attr *attributes,
			struct sw_perf_record *record)
{
	const uint64_t fields = attributes->sample_type;
	uint64_t size;

	record->id = word_if(cursor, fields & PERF_SAMPLE_IDENTIFIER);
	record->ip = word_if(cursor, fields & PERF_SAMPLE_IP);
	read_task_and_time(cursor, fields, record);
	word_if(cursor, fields & PERF_SAMPLE_ADDR);
	record->id |= word_if(cursor, fields & PERF_SAMPLE_ID);
	take_words(cursor, 1,
		   count_bits(fields &
			      (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)));
	if (fields & PERF_SAMPLE_READ)
		skip_counters(cursor, attributes->read_format);
	record->chain = take_words(cursor, word_if(cursor, fields & PERF_SAMPLE_CALLCHAIN), 1);
	if (fields & PERF_SAMPLE_RAW)
		sw_cursor_skip(cursor, sw_cursor_unsigned(cursor, sizeof(uint32_t)));
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(cursor, attributes->branch_sample_type);
	record->abi = word_if(cursor, fields & PERF_SAMPLE_REGS_USER);
	record->registers =
		take_words(cursor, !!record->abi, count_bits(attributes->sample_regs_user));
	size = word_if(cursor, fields & PERF_SAMPLE_STACK_USER);
	record->stack = sw_cursor_take(cursor, size);
	/* The room is always the same, and a last word tells how much of it the copy has filled. */
	record->stack = sw_cursor_take(&record->stack, word_if(cursor, size));
}

bool sw_parse_perf_record(const struct perf_event_header *header,
			  const struct perf_event_attr *attributes, struct sw_perf_record *record)
{
	const uint64_t fields =
		attributes->sample_id_all ? attributes->sample_type & TRAILER_FIELDS : 0;
	struct sw_cursor cursor = sw_cursor_at(header, header->size, sizeof(*header));

	*record = (struct sw_perf_record){ .header = *header };
	if (header->type == PERF_RECORD_SAMPLE) {
		read_sample(&cursor, attributes, record);
		return !cursor.failed && !record->stack.failed;
	}
	record->body = sw_cursor_take(&cursor, sw_cursor_left(&cursor) - count_bits(fields) * WORD);
	read_task_and_time(&cursor, fields, record);
	record->id = word_if(&cursor, fields & PERF_SAMPLE_ID);
	take_words(&cursor, 1, count_bits(fields & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)));
	record->id |= word_if(&cursor, fields & PERF_SAMPLE_IDENTIFIER);
	return !cursor.failed;
}

/*
 * For each DWARF number, the kernel's number of that register. A CPU without a list has the same.
 */
static const struct numbering {
	uint16_t kernel_machine, abi, user_machine;
	sw_u8 pc, count;
	uint64_t mask;
	const sw_u8 *numbers;
} numberings[] = {
	{ EM_X86_64, PERF_SAMPLE_REGS_ABI_64, EM_X86_64, 8, 16, 0xff01ff,
	  (const sw_u8[]){ 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23 } },
	{ EM_X86_64, PERF_SAMPLE_REGS_ABI_32, EM_386, 8, 8, 0,
	  (const sw_u8[]){ 0, 2, 3, 1, 7, 6, 4, 5 } },
	{ EM_386, PERF_SAMPLE_REGS_ABI_32, EM_386, 8, 8, 0x1ff,
	  (const sw_u8[]){ 0, 2, 3, 1, 7, 6, 4, 5 } },
	{ EM_AARCH64, PERF_SAMPLE_REGS_ABI_64, EM_AARCH64, 32, 32, 0x1ffffffff, NULL },
	{ EM_AARCH64, PERF_SAMPLE_REGS_ABI_32, EM_ARM, 32, 15, 0, NULL },
	{ EM_ARM, PERF_SAMPLE_REGS_ABI_32, EM_ARM, 15, 15, 0xffff, NULL },
};

uint64_t sw_perf_register_mask(unsigned machine)
{
	for (size_t i = 0; i < SW_COUNT(numberings); i++)
		if (numberings[i].kernel_machine == machine)
			return numberings[i].mask;
	return 0;
}

/* The record has one word for each bit of the mask. */
static sw_addr register_value(const struct sw_perf_record *record, uint64_t mask, unsigned number)
{
	struct sw_cursor cursor = record->registers;

	take_words(&cursor, 1, count_bits(mask & ((1ULL << number) - 1)));
	return sw_cursor_unsigned(&cursor, WORD);
}

const struct sw_cpu *sw_perf_registers(const struct sw_perf_record *record, uint64_t mask,
				       unsigned machine, struct sw_registers *registers)
{
	const struct numbering *numbering = numberings;
	const struct sw_cpu *cpu;

	while (numbering->kernel_machine != machine || numbering->abi != record->abi)
		if (++numbering == numberings + SW_COUNT(numberings))
			return NULL;
	cpu = sw_cpu_for_machine(numbering->user_machine);
	*registers = (struct sw_registers){ .pc = register_value(record, mask, numbering->pc) &
						  cpu->address_mask };
	for (unsigned i = 0; i < numbering->count; i++) {
		const unsigned number = numbering->numbers ? numbering->numbers[i] : i;

		if (mask >> number & 1)
			sw_register_set(registers, i,
					register_value(record, mask, number) & cpu->address_mask);
	}
	return (mask >> numbering->pc & 1) && sw_register_known(registers, cpu->sp) ? cpu : NULL;
}
