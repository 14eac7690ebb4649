/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/demangle.h"

#include "runtime/unwind/base.h"
#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares it otherwise than glibc */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* Go's names have dots too, so only known suffixes go. */
static void cut_clone_suffix(char *name)
{
	static const char *const clones[] = { "cold",	  "constprop", "isra",	    "llvm",
					      "lto_priv", "part",      "localalias" };

	for (char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.')) {
		for (size_t i = 0; i < SW_COUNT(clones); i++) {
			size_t size = strlen(clones[i]);
			const char *rest = dot + 1 + size;

			if (dot == name || strncmp(dot + 1, clones[i], size) != 0)
				continue;
			if (*rest == '.' || (!*rest && !strcmp(dot, ".cold"))) {
				*dot = 0;
				return;
			}
		}
	}
}

bool sw_is_mangled(const char *symbol)
{
	return !strncmp(symbol, "_Z", 2) || !strncmp(symbol, "_R", 2);
}

char *sw_demangle(const char *symbol)
{
	char *name = sw_asprintf("%s", symbol), *version = strchr(name, '@'), *demangled = NULL;

	if (version && version != name)
		*version = 0;
	if (sw_is_mangled(name))
		demangled = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI);
	if (demangled) {
		free(name);
		return demangled;
	}
	cut_clone_suffix(name);
	return name;
}
