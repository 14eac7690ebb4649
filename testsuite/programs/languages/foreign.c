/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* For Foreign.java. Neither this nor the code that it generates touches the frame pointer. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void Java_Foreign_enter(void);

static __attribute__((noinline)) void calls_generated_code(void (*generated)(int (*)(void)))
{
	if (write(STDOUT_FILENO, "ready\n", strlen("ready\n")) > 0)
		generated(pause);
}

void Java_Foreign_enter(void)
{
	/* push %rax; call *%rdi; pop %rax; ret */
	static const unsigned char code[] = { 0x50, 0xff, 0xd7, 0x58, 0xc3 };
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page != MAP_FAILED)
		calls_generated_code((void (*)(int (*)(void)))memcpy(page, code, sizeof(code)));
}
