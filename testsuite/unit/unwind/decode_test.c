/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Compares the x86 decoder with objdump: objdump -dw FILE | decode_test 32|64 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/unwind/cpu/x86/descriptor.h"
#include "testsuite/unit/report.h"

#define FEWEST_INSTRUCTIONS 100000
#define FWAIT 0x9b /* objdump joins it to the next instruction */

static const struct sw_cpu *cpu;

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static const char *skip_prefixes(const char *text)
{
	static const char *const prefixes[] = { "bnd ",	   "notrack ", "repz ", "data16 ", "rex.W ",
						"addr32 ", "addr16 ",  "cs ",	"ds " };

	for (unsigned i = 0; i < SW_COUNT(prefixes); i++)
		if (starts_with(text, prefixes[i]))
			return skip_prefixes(text + strlen(prefixes[i]));
	return text;
}

static bool has_same_flow(const struct sw_instruction *instruction, const char *text, sw_addr next)
{
	const char *operand = text + strcspn(text, " ");
	enum sw_operation operation = instruction->operation, expected;

	operand += strspn(operand, " ");
	if (starts_with(text, "ret"))
		return operation == SW_OP_RETURN;
	if (starts_with(text, "call") && strtoull(operand, NULL, 16) == next)
		return operation == SW_OP_STORE && instruction->writeback == -cpu->word_size;
	if (starts_with(text, "call"))
		expected = SW_OP_CALL;
	else if (starts_with(text, "jmp"))
		expected = SW_OP_JUMP;
	else if (*text == 'j' || starts_with(text, "loop"))
		expected = SW_OP_BRANCH;
	else
		return operation < SW_OP_CALL;
	return operation == expected &&
	       (*operand == '*' || instruction->offset == strtoull(operand, NULL, 16));
}

static bool agrees(sw_addr pc, const sw_u8 *code, unsigned size, const char *text)
{
	struct sw_instruction instruction;

	cpu->decode(code, size - 1, pc, &instruction);
	if (instruction.length) /* cut short, it must be refused */
		return false;
	cpu->decode(code, SW_CODE_WINDOW, pc, &instruction);
	if (instruction.operation == SW_OP_TRAP)
		return starts_with(text, "hlt") || starts_with(text, "ud") ||
		       starts_with(text, "int3") || (!code[0] && !code[1]);
	return instruction.length == size && has_same_flow(&instruction, text, pc + size) &&
	       (instruction.operation != SW_OP_CALL || cpu->ends_in_call(code + size, size, 0));
}

int main(int argc, char **argv)
{
	unsigned long total = 0, wrong = 0;
	char line[4096];

	cpu = argc > 1 && !strcmp(argv[1], "32") ? sw_cpu_i386() : sw_cpu_x86_64();
	while (fgets(line, sizeof(line), stdin)) {
		sw_u8 code[SW_CODE_WINDOW] = { 0 };
		unsigned size = 0;
		char *next, *text = strrchr(line, '\t');
		sw_addr pc = strtoull(line, &next, 16);

		if (!starts_with(next, ":\t") || text == next + 1 || strstr(text, "(bad)"))
			continue;
		for (next += 2; isxdigit(*next) && size < sizeof(code); next++)
			code[size++] = (sw_u8)strtoul(next, &next, 16);
		if (code[0] == FWAIT)
			continue;
		total++;
		if (!agrees(pc, code, size, skip_prefixes(text + 1)) && wrong++ < 20)
			fputs(line, stdout);
	}
	printf("%lu instructions, %lu wrong\n", total, wrong);
	check("lengths, jumps and calls are as objdump says",
	      total >= FEWEST_INSTRUCTIONS && !wrong);
	return 0;
}
