/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Has the script report the stack at this very place, by a write to a descriptor that is not open. */
#ifndef TEST_MARK_H
#define TEST_MARK_H

#define MARK_DESCRIPTOR 777

/* A function that keeps its name and its frame. */
#define FRAME __attribute__((noinline, noclone, used)) /* NOLINT(clang-diagnostic-unknown-attributes) */

/* After a call, keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

static inline __attribute__((always_inline)) void mark(const char *name)
{
	long length = 0, result;

	/* This also brings the name's page in, which a probe cannot. */
	while (((const volatile char *)name)[length])
		length++;
#ifdef __x86_64__
	__asm__ volatile("syscall"
			 : "=a"(result)
			 : "a"(1), "D"(MARK_DESCRIPTOR), "S"(name), "d"(length)
			 : "rcx", "r11", "memory");
#else
	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(4), "b"(MARK_DESCRIPTOR), "c"(name), "d"(length)
			 : "memory");
#endif
}

#endif
