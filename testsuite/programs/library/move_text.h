/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Does what a huge-page loader does: replaces an object's text by a copy, at the same address. */
#ifndef TEST_MOVE_TEXT_H
#define TEST_MOVE_TEXT_H

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

static inline UNTRACED int move_object_text(struct dl_phdr_info *object, size_t size, void *flags)
{
	const uintptr_t page = (uintptr_t)getpagesize();

	if (strstr(object->dlpi_name, "vdso") || strstr(object->dlpi_name, "/ld-"))
		return 0;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		const uintptr_t address = object->dlpi_addr + segment->p_vaddr;
		char *start = (char *)(address & -page), *copy;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		size = (address % page + segment->p_memsz + page - 1) & -page;
		copy = mmap(NULL, size, PROT_READ | PROT_WRITE, *(int *)flags | MAP_ANONYMOUS, -1,
			    0);
		memcpy(copy, start, size);
		if (mprotect(copy, size, PROT_READ | PROT_EXEC) ||
		    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start)
			_exit(98);
	}
	return 0;
}

/* Of the program and its libraries. `flags` is MAP_PRIVATE or MAP_SHARED. */
static inline UNTRACED void move_text(int flags)
{
	dl_iterate_phdr(move_object_text, &flags);
}

#endif
