/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/stacks.h"
#include "lib/process/memory.h"
#include "lib/process/registry.h"
#include "lib/stapwind.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <sys/resource.h>

/* The descriptor ends a thread's stack block, but for its alignment and on some CPUs the TLS. */
#define MAX_ABOVE_DESCRIPTOR (SW_TLS_IS_ABOVE_DESCRIPTOR ? 1ULL << 22 : 2 * SW_PAGE_SIZE)
/* The kernel places no mapping this close below the initial stack. */
#define KERNEL_GUARD_GAP (1ULL << 20)
#define MAX_INITIAL_STACK (1ULL << (SW_ADDRESS_BITS > 32 ? 32 : 30))

__thread struct sw_thread_stack sw_thread_stack __attribute__((__tls_model__("initial-exec")));

static struct sw_registry registered_stacks;

/*
 * pthread_getattr_np locks and allocates. What it reports is in the descriptor, as a start and a
 * size side by side that enclose the descriptor tightly; their place varies by release. Two other
 * words may do so by chance, so the highest start wins: too small a stack is only slower, while
 * too large a one could fault. The initial thread has no such block.
 */
static uintptr_t find_stack_block(sw_addr descriptor)
{
	/* That is less than the descriptor, and enough to hold these fields. */
	const sw_addr end = descriptor + SW_DESCRIPTOR_SIZE;
	sw_addr highest = 0;

	for (sw_addr field = descriptor; field + SW_WORD_SIZE < end; field += SW_WORD_SIZE) {
		sw_addr start = sw_load(field), size = sw_load(field + SW_WORD_SIZE);

		if (start >= SW_PAGE_SIZE && start > highest && start < descriptor &&
		    size < descriptor && start + size - end < MAX_ABOVE_DESCRIPTOR &&
		    (SW_ADDRESS_BITS > 32 || sw_is_mapped(start, start + size)))
			highest = start;
	}
	return (uintptr_t)highest;
}

static void learn_own_stack(struct sw_thread_stack *own)
{
	uintptr_t top = pthread_self();

	own->floor = find_stack_block(top);
	own->is_initial = !own->floor;
	if (own->is_initial) {
		top = sw_auxiliary_value(AT_RANDOM); /* the kernel puts it above the arguments */
		own->floor = top > MAX_INITIAL_STACK ? (uintptr_t)(top - MAX_INITIAL_STACK) : 0;
	}
	own->low = top;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	own->top = top;
}

/* An emulator leaves no gap below the stack, but keeps to the limit. */
static SW_NOINLINE bool is_in_initial_stack(sw_addr address, sw_addr low)
{
	const sw_addr end = sw_auxiliary_value(AT_EXECFN);
	sw_u64 limits[2] = { ~0ULL, ~0ULL };

	sw_syscall(SYS_prlimit64, 0, RLIMIT_STACK, 0, (long)limits);
	return (end < low || end - address < limits[0]) && sw_is_mapped(address, low);
}

/* Lowers own->low if the stack is known to reach down to an address. */
static void extend_own_stack(struct sw_thread_stack *own, sw_addr address, bool is_in_use)
{
	if (!own->is_initial)
		own->low = own->floor;
	else if ((is_in_use && own->low - address < KERNEL_GUARD_GAP) ||
		 (address >= own->floor && is_in_initial_stack(address, own->low)))
		own->low = (uintptr_t)(address & -SW_PAGE_SIZE);
	else if (is_in_use && address >= own->floor) /* on a coroutine; do not ask again */
		own->floor = (uintptr_t)(address + (own->low - address) / 2);
}

/*
 * Only the live part of a stack is sure to be there: runtimes protect or unmap the rest. An sp from
 * a signal frame or a context may be junk, so the kernel must confirm that all above it is
 * readable.
 */
static struct sw_range find_own_stack(sw_addr address, bool is_in_use)
{
	struct sw_thread_stack *own = &sw_thread_stack;
	sw_addr start = is_in_use ? address : sw_address(__builtin_frame_address(0));

	if (!own->top)
		learn_own_stack(own);
	if (address < own->low)
		extend_own_stack(own, address, is_in_use);
	if (address < own->low || address >= own->top)
		return (struct sw_range){ 0 };
	if (is_in_use || (start >= own->low && start <= address))
		return (struct sw_range){ start, own->top - start };
	start = (address & -SW_PAGE_SIZE) > own->low ? address & -SW_PAGE_SIZE : own->low;
	if (sw_is_readable(start, own->top))
		return (struct sw_range){ start, own->top - start };
	return (struct sw_range){ 0 };
}

struct sw_range sw_find_stack(sw_addr address, bool is_in_use)
{
	const struct sw_registered *registered = sw_registry_hold(&registered_stacks, address);
	struct sw_range stack;

	if (!registered)
		return find_own_stack(address, is_in_use);
	stack = registered->range;
	sw_registry_release();
	return stack;
}

int stapwind_register_stack(const void *start, size_t size)
{
	struct sw_range range = { sw_address(start), size };
	struct sw_registered *entry;

	if (!sw_is_user_range(range) || size < SW_WORD_SIZE)
		return -EINVAL;
	entry = sw_registered_create(range, 0);
	return entry ? sw_registry_add(&registered_stacks, entry) : -ENOMEM;
}

int stapwind_unregister_stack(const void *start)
{
	return sw_registry_remove(&registered_stacks, sw_address(start));
}
