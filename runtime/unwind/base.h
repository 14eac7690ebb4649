/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The core is compiled both into kernel modules and into ordinary programs, so it can include
 * neither libc's headers nor the kernel's. These are the basic types and attributes that it uses
 * instead.
 */
#ifndef SW_BASE_H
#define SW_BASE_H

typedef __UINT8_TYPE__ sw_u8;
typedef __UINT16_TYPE__ sw_u16;
typedef __UINT32_TYPE__ sw_u32;
typedef unsigned long long sw_u64;
typedef __INT8_TYPE__ sw_s8;
typedef __INT16_TYPE__ sw_s16;
typedef __INT32_TYPE__ sw_s32;
typedef long long sw_s64;
typedef __SIZE_TYPE__ sw_size;
typedef _Bool sw_bool;

/* Wide enough for any target, whatever the host. */
typedef sw_u64 sw_addr;
/* For atomic access: i386 aligns a sw_u64 to only 4 bytes. */
typedef sw_u64 sw_aligned_u64 __attribute__((__aligned__(8)));

/* A program that includes the .c files into one unit may define this as `static`. */
#ifndef SW_API
#define SW_API
#endif

#define SW_NULL ((void *)0)
#define SW_GOLDEN_RATIO 0x9e3779b97f4a7c15ULL /* for hashing by multiplication */
#define SW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SW_INLINE static inline __attribute__((__always_inline__, __unused__))
/* Keeps a large frame off the stack of the paths that do not need it. */
#define SW_NOINLINE __attribute__((__noinline__))
/* For large scratch space on a hot path, which a hardened kernel would clear at every call. */
#if __has_attribute(__uninitialized__)
#define SW_UNINITIALIZED __attribute__((__uninitialized__))
#else
#define SW_UNINITIALIZED
#endif
#define SW_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SW_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Addresses as loaded. */
struct sw_range {
	sw_addr start;
	sw_addr size;
};

/* Do `size` bytes at `address` lie inside the range? */
SW_INLINE sw_bool sw_range_has(struct sw_range range, sw_addr address, sw_addr size)
{
	const sw_addr offset = address - range.start;

	return offset < range.size && (size == 1 || size <= range.size - offset);
}

#endif
