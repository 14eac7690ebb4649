/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Seeded junk as tables, stacks and code: junk_test TABLE. The sanitizers and the machine's own
 * assertions catch a stray access, and the test's time limit a hang.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"
#include "runtime/unwind/table/table.h"
#include "testsuite/unit/report.h"
#include "testsuite/unit/whole_file.h"

#define MUTANTS 20000
#define RANDOM_MACHINES 1500

static uint64_t seed = 1;
static struct sw_table table;
static struct outcome general, hot;

static unsigned below(sw_u64 limit)
{
	return (unsigned)(next_random(&seed) % limit);
}

static sw_addr random_return_address(void)
{
	return CODE_START + (1 + below(FUNCTIONS - 1)) * FUNCTION_SIZE + 10;
}

static sw_addr random_word(void)
{
	switch (below(32)) {
	case 0:
		return next_random(&seed);
	case 1:
		return CODE_START + below(sizeof(machine.code));
	case 2:
		return TRAMPOLINE;
	default:
		return below(8) ? random_return_address() : HIGH_STACK + 8ULL * below(STACK_WORDS);
	}
}

static void add_random_function(void)
{
	static const sw_u8 bases[] = { SW_RSP, SW_RSP, SW_RSP, SW_RSP,
				       SW_RSP, SW_RSP, SW_RBP, SW_RBX };
	sw_addr pc = add_caller(bases[below(sizeof(bases))], (sw_s32)(8 + 8 * below(6)));

	if (!below(4))
		add_save(pc, SW_RBX, -24);
	if (!below(4))
		add_save(pc, SW_RBP, -16);
	if (!below(8))
		rule_at(pc)->flags = (sw_u8)below(SW_RULE_FLAGS + 1);
	if (!below(8))
		sw_rule_init(rule_at(pc), below(2) ? SW_RULE_NONE : SW_RULE_END);
	if (!below(8))
		function_at(pc)->method = SW_METHOD_ORC;
	if (!below(16))
		function_at(pc)->flags = below(2ULL * SW_CODE_OTHER_SIDE);
	for (sw_addr byte = pc; byte % FUNCTION_SIZE; byte++)
		machine.code[byte - CODE_START] = (sw_u8)below(256);
}

static void make_random_machine(void)
{
	reset_machine();
	while (machine.function_count < FUNCTIONS)
		add_random_function();
	for (unsigned i = 0; i < STACK_WORDS; i++)
		machine.stacks[1][i] = random_word();
}

static void pick_random_registers(void)
{
	for (unsigned i = 0; i < SW_RIP; i++)
		REGISTER(i) = HIGH_STACK + 8ULL * below(STACK_WORDS);
	machine.registers.pc = below(16) ? CODE_START + below(sizeof(machine.code)) : random_word();
}

static bool guesses_stay_marked(const struct outcome *outcome)
{
	bool guessed = false;

	for (unsigned i = 0; i < outcome->frames.count; i++) {
		guessed |= (outcome->marks[i] & SW_MARK_METHOD) >= SW_METHOD_FRAME_POINTER;
		if (guessed && !(outcome->marks[i] & SW_MARK_INEXACT))
			return false;
	}
	return !guessed || sw_walk_status(&outcome->walk) != SW_STOP_COMPLETE;
}

static void test_random_stacks(void)
{
	unsigned long frames = 0, differences = 0, unmarked = 0;

	for (unsigned i = 0; i < RANDOM_MACHINES * 16; i++) {
		if (i % 16 == 0)
			make_random_machine();
		pick_random_registers();
		start_walk(&general, false, i & 1);
		walk_to(&general, MAX_FRAMES);
		start_walk(&hot, true, i & 1);
		for (unsigned limit = 0; limit < MAX_FRAMES && !hot.walk.stop; limit += below(8))
			walk_to(&hot, limit);
		walk_to(&hot, MAX_FRAMES);
		frames += general.frames.count;
		differences += !same_outcome(&general, &hot);
		unmarked += !guesses_stay_marked(&hot);
	}
	printf("%lu frames, %lu differences\n", frames, differences);
	check("a paused, cached walk of junk equals the general step's",
	      frames > RANDOM_MACHINES * 32UL && !differences);
	check("every frame from a guess on is inexact", !unmarked);
}

static void mutate(sw_u8 *bytes, const struct sw_table_header *header)
{
	static const sw_u32 edges[] = { 0, 1, 0xff, 0xffff, 0x7fffffff, 0xfffffff8, 0xffffffff };
	unsigned part = below(SW_PARTS + 2), offset = below(sizeof(*header));

	if (part < SW_PARTS && header->parts[part].count)
		offset = header->parts[part].first +
			 below((sw_u64)header->parts[part].count * sw_table_element_size(part));
	if (below(3) || offset + 4 > header->size)
		bytes[offset] = (sw_u8)(below(2) ? below(256) : bytes[offset] + below(3) - 1);
	else
		memcpy(bytes + (offset & ~3U), &edges[below(SW_COUNT(edges))], sizeof(*edges));
}

static void find_rule_in_table(sw_addr site, struct sw_rule *rule)
{
	sw_u32 rows = sw_table_count(&table, SW_PART_ROW_KEYS);

	if (rows)
		sw_table_row_rule(&table, (sw_u32)(site / 2 % rows), rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
}

/* Returns the length of the names found, so that they are read to their ends. */
static size_t use_table(void)
{
	size_t name_bytes = 0;

	for (sw_u32 i = 0; i < sw_table_count(&table, SW_PART_SPANS) && i < 8; i++) {
		const struct sw_span *span = &table.spans[i];

		sw_table_span_at(&table, span->address);
		sw_table_code_span(&table, span->file_offset, 1);
		for (unsigned j = 0; j < 24; j++) {
			sw_u64 offset =
				j & 1 ? below(span->size + 2ULL)
				      : span->ruled.first + (sw_u64)below(span->ruled.count + 2ULL);
			const struct sw_symbol *symbol = sw_table_symbol(&table, span, offset);
			struct sw_rule rule;
			const char *file;
			sw_u32 line;

			sw_table_rule(&table, span, offset, &rule);
			if (symbol)
				name_bytes += strlen(table.strings + symbol->name);
			if (sw_table_line(&table, span, offset, &file, &line))
				name_bytes += strlen(file);
		}
	}
	machine.cache = (struct sw_rule_cache){ 0 };
	pick_random_registers();
	start_walk(&hot, true, false);
	walk_to(&hot, MAX_FRAMES);
	return name_bytes;
}

static void test_mutants(const sw_u8 *original, size_t size)
{
	sw_u8 *bytes = malloc(size); /* no larger, so that an overrun shows */
	unsigned accepted = 0, truncations_accepted = 0;
	size_t name_bytes = 0;

	make_random_machine();
	machine.find_rule = find_rule_in_table;
	for (unsigned i = 0; i < MUTANTS; i++) {
		memcpy(bytes, original, size);
		truncations_accepted += !sw_table_init(&table, bytes, below(size));
		for (unsigned changes = 1 + below(4); changes; changes--)
			mutate(bytes, (const struct sw_table_header *)original);
		if (!sw_table_init(&table, bytes, size)) {
			accepted++;
			name_bytes += use_table();
		}
	}
	printf("%u of %u mutants accepted\n", accepted, MUTANTS);
	check("a truncated table is refused", !truncations_accepted);
	check("mutants are refused, or safe to use",
	      name_bytes && accepted > MUTANTS / 10 && accepted < MUTANTS - MUTANTS / 10);
	free(bytes);
}

int main(int argc, char **argv)
{
	struct whole_file original;

	if (argc != 2)
		errx(2, "usage: junk_test TABLE");
	original = read_whole_file(argv[1]);
	test_random_stacks();
	if (check("the original table is accepted",
		  !sw_table_init(&table, original.bytes, original.size)))
		test_mutants(original.bytes, original.size);
	free(original.bytes);
	return 0;
}
