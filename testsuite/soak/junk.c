/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Runs, and makes system calls, with junk in its stack and frame pointers and in what they reach.
 */
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#define PAGE 4096L
#define WORDS (4 * PAGE / 8)
#define ROUNDS 300

/* It has no CFI, and so is guessed; the other has CFI that trusts fp. Both mark, then spin. */
void on_junk_bare(uint64_t sp, uint64_t fp);
void on_junk_described(uint64_t sp, uint64_t fp);
#define BODY                                                                      \
	"mov %rsp, %r8; mov %rbp, %r9; mov %rdi, %rsp; mov %rsi, %rbp\n"          \
	"mov $1, %eax; mov $777, %edi; xor %esi, %esi; xor %edx, %edx; syscall\n" \
	"mov $20000, %ecx; 1: dec %ecx; jnz 1b; mov %r8, %rsp; mov %r9, %rbp; ret\n"
__asm__(".text\non_junk_bare:\n" BODY
	"on_junk_described: .cfi_startproc\n.cfi_def_cfa %rbp, 16\n.cfi_offset %rbp, -16\n" BODY
	".cfi_endproc\n");

static uint64_t junk(const uint64_t *memory)
{
	switch (random() % 6) {
	case 0:
		return (uint64_t)random() << 33 ^ (uint64_t)random();
	case 1:
		return (uintptr_t)qsort + (uint64_t)(random() % 65536);
	case 2:
		return (uintptr_t)on_junk_described + (uint64_t)(random() % 64);
	case 3:
		return getauxval(AT_SYSINFO_EHDR) + (uint64_t)(random() % (8 * PAGE)) - 4 * PAGE;
	default:
		return (uintptr_t)(memory + random() % (WORDS + 8));
	}
}

int main(int argc, char **argv)
{
	uint64_t *memory = mmap(NULL, WORDS * 8 + PAGE, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (argc != 2 || memory == MAP_FAILED || munmap(memory + WORDS, PAGE))
		return 1;
	srandom((unsigned)strtoul(argv[1], NULL, 10));
	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < WORDS; i++)
			memory[i] = junk(memory);
		(round % 2 ? on_junk_bare : on_junk_described)(junk(memory), junk(memory));
	}
	return 0;
}
