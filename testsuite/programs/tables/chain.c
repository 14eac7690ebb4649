/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A chain of calls with awkward frames. Each link notes its own return address, and the last
 * writes those, the registers and the stack to standard output.
 */
#include "snapshot.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define LINK __attribute__((noinline))
#define NOTE_CALLER() \
	(snapshot.returns[snapshot.return_count++] = (uintptr_t)__builtin_return_address(0))
#define KEEP(object) __asm__ volatile("" : : "r"(object) : "memory")

static struct snapshot snapshot;
static char *stack_top;
static volatile int seven = 7;
int shared_counter[4] = { 1 };

static void note_mappings(void)
{
	char line[8192], *program = realpath("/proc/self/exe", NULL), *rest;
	FILE *maps = fopen("/proc/self/maps", "r");

	while (program && maps && fgets(line, sizeof(line), maps)) {
		if (!strstr(line, program) || !strstr(line, "xp "))
			continue;
		snapshot.mappings[snapshot.mapping_count].start = strtoull(line, &rest, 16);
		snapshot.mappings[snapshot.mapping_count].end = strtoull(rest + 1, &rest, 16);
		snapshot.mappings[snapshot.mapping_count++].file_offset =
			strtoull(rest + 5, NULL, 16);
	}
	free(program);
}

LINK __attribute__((noreturn)) void write_snapshot(void)
{
#ifdef __x86_64__
	static const int order[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
				     REG_RBP, REG_RSP, REG_R8,	REG_R9,	 REG_R10, REG_R11,
				     REG_R12, REG_R13, REG_R14, REG_R15 };
	const int sp = REG_RSP, pc = REG_RIP;
#else
	static const int order[] = { REG_EAX, REG_ECX, REG_EDX, REG_EBX,
				     REG_ESP, REG_EBP, REG_ESI, REG_EDI };
	const int sp = REG_ESP, pc = REG_EIP;
#endif
	ucontext_t context;
	const greg_t *values = context.uc_mcontext.gregs;

	NOTE_CALLER();
	getcontext(&context);
	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		snapshot.registers[i] = (uintptr_t)values[order[i]];
	snapshot.pc = (uintptr_t)values[pc];
	snapshot.stack_start = (uintptr_t)values[sp];
	snapshot.stack_size = (uintptr_t)stack_top - snapshot.stack_start;
	fwrite(&snapshot, sizeof(snapshot), 1, stdout);
	fwrite((void *)(uintptr_t)snapshot.stack_start, 1, snapshot.stack_size, stdout);
	exit(0);
}

LINK void ends_in_call(void)
{
	NOTE_CALLER();
	write_snapshot();
}

/* Its FDE is empty, and may stand at the address of the next function. */
LINK void never_reached(void)
{
	__builtin_unreachable();
}

void (*volatile last_link)(void) = ends_in_call;

LINK __attribute__((cold)) void rarely(void)
{
	NOTE_CALLER();
	last_link();
	KEEP(0);
}

LINK int has_cold_part(int count)
{
	int saved = seven;

	NOTE_CALLER();
	if (count == 7) {
		rarely();
		saved += seven;
	}
	return saved + seven;
}

/* Two epilogues, between which the compiler remembers and restores the rules. */
LINK int returns_twice_over(int count)
{
	int saved = seven;

	NOTE_CALLER();
	if (__builtin_expect(getenv("UNSET") == NULL && count != saved, 1))
		return saved;
	return has_cold_part(count) + saved;
}

LINK void realigned(int count)
{
	char aligned[64] __attribute__((aligned(64))), varying[count];

	NOTE_CALLER();
	KEEP(aligned);
	KEEP(varying);
	KEEP(returns_twice_over(count));
}

#define BIG_FRAME(name, size, call) \
	LINK void name(void)        \
	{                           \
		char frame[size];   \
                                    \
		NOTE_CALLER();      \
		KEEP(frame);        \
		call;               \
		KEEP(frame);        \
	}

BIG_FRAME(frame_of_3_mib, 3 << 20, realigned(seven))
BIG_FRAME(frame_of_64_kib, 64 << 10, frame_of_3_mib())
BIG_FRAME(frame_of_32_kib, 32 << 10, frame_of_64_kib())

/* The tests put this section in a segment of its own. */
LINK __attribute__((section(".far"))) void far_away(void)
{
	NOTE_CALLER();
	frame_of_32_kib();
	KEEP(0);
}

/* --gc-sections discards this, and its FDE at address 0 is then long enough to cover real code. */
LINK void discarded(void)
{
	char frame[4096];

	KEEP(frame);
	__asm__ volatile(".skip 0x8000, 0x90");
	KEEP(frame);
}

int main(int argc, char **argv)
{
	stack_top = (char *)argv;
	note_mappings();
	far_away();
	return argc;
}
