/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Registered code on any CPU that has .eh_frame: a copy of a library, which no loader knows. */
#include "oracle.h"

#include <dlfcn.h>
#include <link.h>

typedef void call_fn(void (*function)(void));

static struct stack inside;

static void observe(void)
{
	TAKE(inside, stapwind_backtrace);
}

static NOINLINE bool is_walked_through(call_fn *call)
{
	struct stack outside;
	bool right = true;

	TAKE(outside, backtrace);
	for (int warm = 0; warm < 3; warm++) {
		call(observe);
		right &= inside.count == outside.count + 2 && inside.pcs[3] == outside.pcs[1];
	}
	return right;
}

#ifdef __x86_64__
/* Why a walk ends that starts in a function which has just been called from that address. */
static enum stapwind_stop stop_for_caller(const char *return_address)
{
	const void *stack[8] = { return_address };
	struct stapwind_frame frames[4];
	enum stapwind_stop stop;
	ucontext_t context;

	getcontext(&context);
	context.uc_mcontext.gregs[REG_RIP] = (greg_t)observe;
	context.uc_mcontext.gregs[REG_RSP] = (greg_t)stack;
	stapwind_walk(&context, frames, 4, 0, &stop);
	return stop;
}

static void test_reasons(char *copy, size_t size, const char *call)
{
	static const char call_as_data[32] = { [15] = (char)0xe8 };

	mprotect(copy, size, PROT_NONE);
	check("unreadable code is called that",
	      !strcmp(stapwind_stop_text(stop_for_caller(call + 1)), "unreadable code"));
	mprotect(copy, size, PROT_READ | PROT_EXEC);
	check("a return into data is bad, though it follows the bytes of a call",
	      stop_for_caller(call_as_data + 20) == STAPWIND_STOP_BAD_RETURN);
}
#endif

int main(int argc, char **argv)
{
	char *call = dlsym(dlopen(argv[argc - 1], RTLD_NOW), "call"), *start, *copy, *data;
	struct dl_find_object object;
	size_t size;
	int32_t offset;

	if (_dl_find_object(call, &object))
		return 1;
	/* .eh_frame_hdr points to .eh_frame, which ends the read-only part of so small a file. */
	start = object.dlfo_map_start;
	memcpy(&offset, (char *)object.dlfo_eh_frame + 4, sizeof(offset));
	data = (char *)object.dlfo_eh_frame + 4 + offset;
	size = (size_t)(data - start) / PAGE * PAGE + PAGE;
	copy = memcpy(map_island(size), start, size);
	mprotect(copy, size, PROT_READ | PROT_EXEC);
	__builtin___clear_cache(copy, copy + size);
	call = copy + (call - start);
	data = copy + (data - start);
	check("registered code", !stapwind_register_code(copy, size, STAPWIND_FORMAT_EH_FRAME, data,
							 (size_t)(copy + size - data)) &&
					 is_walked_through((call_fn *)call));
#ifdef __x86_64__
	test_reasons(copy, size, call);
#endif
	check("and no longer", !stapwind_unregister_code(copy) &&
				       !is_walked_through((call_fn *)call) && inside.count == 1);
	return 0;
}
