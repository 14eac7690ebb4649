/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Runs code from anonymous memory, with a frame pointer and without. */
#include "mark.h"

#include <string.h>
#include <sys/mman.h>

typedef void generated_fn(const char *name, void (*callee)(const char *));

FRAME void leaf(const char *name)
{
	mark(name);
}

FRAME void runs(const char *name, const char *code, size_t size)
{
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(page, code, size);
	((generated_fn *)page)(name, leaf);
	STAY();
}

int main(void)
{
	/* push %rbp; mov %rsp,%rbp; call *%rsi; pop %rbp; ret */
	static const char framed[] = "\x55\x48\x89\xe5\xff\xd6\x5d\xc3";
	/* sub $24,%rsp; call *%rsi; add $24,%rsp; ret */
	static const char frameless[] = "\x48\x83\xec\x18\xff\xd6\x48\x83\xc4\x18\xc3";

	runs("framed", framed, sizeof(framed));
	runs("frameless", frameless, sizeof(frameless));
	return 0;
}
