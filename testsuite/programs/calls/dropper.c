/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Linked into a program, it keeps DROP_PERCENT of the events from the preload. It needs -O2. */
#include <dlfcn.h>
#include <stdlib.h>

typedef void hook_fn(void *function, void *site);

static hook_fn *enter, *leave;
static int percent;
static __thread unsigned seed = 7;

__attribute__((constructor)) static void find_hooks(void)
{
	const char *text = getenv("DROP_PERCENT");

	enter = (hook_fn *)dlsym(RTLD_NEXT, "__cyg_profile_func_enter");
	leave = (hook_fn *)dlsym(RTLD_NEXT, "__cyg_profile_func_exit");
	percent = text ? atoi(text) : 0;
}

/* These end in a jump, so the preload sees the program as its caller. */
void __cyg_profile_func_enter(void *function, void *site)
{
	if (rand_r(&seed) % 100 >= percent)
		enter(function, site);
}

void __cyg_profile_func_exit(void *function, void *site)
{
	if (rand_r(&seed) % 100 >= percent)
		leave(function, site);
}
