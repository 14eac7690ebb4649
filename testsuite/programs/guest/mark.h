/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Has the script report the stack at this very place, by a write to a descriptor that is not open.
 */
#ifndef TEST_MARK_H
#define TEST_MARK_H

#define MARK_DESCRIPTOR 777

/* A function that keeps its name and its frame. */
#define FRAME \
	__attribute__((noinline, noclone, used)) /* NOLINT(clang-diagnostic-unknown-attributes) */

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
#elif defined(__aarch64__)
	register long x0 __asm__("x0") = MARK_DESCRIPTOR, x2 __asm__("x2") = length,
			 x8 __asm__("x8") = 64;
	register const char *x1 __asm__("x1") = name;

	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
#elif defined(__arm__)
	register long r0 __asm__("r0") = MARK_DESCRIPTOR, r2 __asm__("r2") = length,
			 r7 __asm__("r7") = 4;
	register const char *r1 __asm__("r1") = name;

	__asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
#else
	__asm__ volatile("int $0x80"
			 : "=a"(result)
			 : "a"(4), "b"(MARK_DESCRIPTOR), "c"(name), "d"(length)
			 : "memory");
#endif
}

#endif
