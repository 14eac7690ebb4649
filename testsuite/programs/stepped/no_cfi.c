/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Code with no CFI: compiled with frame pointers, and made at run time with and without them. */
#include <string.h>
#include <sys/mman.h>

#include "stepped.h"

#define CODE_ROOM 64

typedef void callback(void);
typedef void generated(callback *);

/* push %rbp; mov %rsp,%rbp; sub $32,%rsp; call *%rdi; leave; ret */
static const char with_fp[CODE_ROOM] = "\x55\x48\x89\xe5\x48\x83\xec\x20\xff\xd7\xc9\xc3";
/* push %rbp; mov %rdi,%rbp; sub $32,%rsp; call *%rbp; add $32,%rsp; pop %rbp; ret */
static const char without_fp[CODE_ROOM] =
	"\x55\x48\x89\xfd\x48\x83\xec\x20\xff\xd5\x48\x83\xc4\x20\x5d\xc3";

static volatile int calls;

static OPAQUE void count(void)
{
	calls++;
}

static OPAQUE void descend(generated *code, int depth)
{
	char local[depth * 24 + 1];

	if (depth)
		descend(code, depth - 1);
	code(count);
	KEEP(local);
}

int main(void)
{
	char *memory = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(memory, with_fp, CODE_ROOM);
	memcpy(memory + CODE_ROOM, without_fp, CODE_ROOM);
	if (mprotect(memory, 4096, PROT_READ | PROT_EXEC))
		return 1;
	descend((generated *)(void *)memory, 3);
	descend((generated *)(void *)(memory + CODE_ROOM), 3);
	return calls == 8 ? 0 : 1;
}
