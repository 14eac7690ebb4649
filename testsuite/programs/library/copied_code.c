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
	check("and no longer", !stapwind_unregister_code(copy) &&
				       !is_walked_through((call_fn *)call) && inside.count == 1);
	return 0;
}
