/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Compilers encode scopes and types in a symbol's name, and add suffixes to the copies that they
 * make of a function. This turns such a name back into the one in the source.
 */
#ifndef SW_OBJFILE_DEMANGLE_H
#define SW_OBJFILE_DEMANGLE_H

#include <stdbool.h>

bool sw_is_mangled(const char *symbol);

/*
 * A symbol as the source spells it, for the caller to free: C++ and Rust demangled, and without
 * parameters, hash, version or the suffix of a compiler's clone (.cold, .isra.0).
 */
char *sw_demangle(const char *symbol);

#endif
