/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Marks from code that is not in a file's mapping: its own and a plug-in's, each copied to
 * anonymous memory that takes the original's place; and generated code in shared memory and a
 * memfd. usage: moved LIBRARY
 */
#include "mark.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096UL
#define EVERYTHING (PROT_READ | PROT_WRITE | PROT_EXEC)

typedef void entry_fn(const char *name);
typedef void generated_fn(const char *name, entry_fn *callee);

static int move_if_it_holds(struct dl_phdr_info *object, size_t size, void *function)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		unsigned long start = object->dlpi_addr + segment->p_vaddr;
		size_t length = (start % PAGE + segment->p_memsz + PAGE - 1) & -PAGE;
		void *place = (void *)(start & -PAGE), *copy;

		if (segment->p_type != PT_LOAD ||
		    (unsigned long)function - start >= segment->p_memsz)
			continue;
		copy = mmap(NULL, length, EVERYTHING, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		memcpy(copy, place, length);
		if (mremap(copy, length, length, MREMAP_MAYMOVE | MREMAP_FIXED, place) != place)
			exit(1);
	}
	return 0;
}

FRAME void leaf(const char *name)
{
	mark(name);
}

FRAME void runs(const char *name, int flags, int descriptor)
{
	/* push %rbp; mov %rsp,%rbp; call *%rsi; pop %rbp; ret */
	static const char code[] = "\x55\x48\x89\xe5\xff\xd6\x5d\xc3";
	char *pages = mmap(NULL, 2 * PAGE, EVERYTHING, MAP_SHARED | flags, descriptor, 0);
	/* One leaves its first page untouched. */
	char *place = descriptor < 0 ? pages : pages + PAGE;

	memcpy(place, code, sizeof(code));
	((generated_fn *)place)(name, leaf);
	STAY();
}

int main(int argc, char **argv)
{
	entry_fn *entry = (entry_fn *)dlsym(dlopen(argv[argc - 1], RTLD_NOW), "entry");
	int memory = memfd_create("code", 0);

	if (!entry || ftruncate(memory, 2 * PAGE))
		return 1;
	runs("shared memory", MAP_ANONYMOUS, -1);
	runs("memfd", 0, memory);
	dl_iterate_phdr(move_if_it_holds, leaf);
	leaf("moved program");
	dl_iterate_phdr(move_if_it_holds, entry);
	entry("moved library");
	return 0;
}
