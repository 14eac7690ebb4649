/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Walks through a library whose data glibc's unwinder may be unable to read. */
#include "oracle.h"

#include <dlfcn.h>

static struct stack inside;
static enum stapwind_stop stop;

static void observe(void)
{
	inside.count = stapwind_id_frames(stapwind_backtrace_id(), inside.pcs, MAX_FRAMES, &stop);
}

int main(int argc, char **argv)
{
	void *call = dlsym(dlopen(argv[argc - 1], RTLD_NOW), "call");
	struct stack outside;

	TAKE(outside, backtrace);
	for (int warm = 0; warm < 2; warm++) {
		((void (*)(void (*)(void)))call)(observe);
		printf("%s %d\n", stapwind_stop_text(stop),
		       inside.count == outside.count + 2 && inside.pcs[3] == outside.pcs[1]);
	}
	return 0;
}
