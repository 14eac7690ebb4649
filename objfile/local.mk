# SPDX-License-Identifier: MIT OR GPL-2.0-only
translator_sources += \
	objfile/alias.c objfile/alias.h \
	objfile/bounds.h \
	objfile/debug_file.c objfile/debug_file.h \
	objfile/debug_search.c objfile/debug_search.h \
	objfile/decompress.c objfile/decompress.h \
	objfile/demangle.c objfile/demangle.h \
	objfile/elf_contents.c objfile/elf_contents.h \
	objfile/elf_file.c objfile/elf_file.h \
	objfile/elf_relocations.c objfile/elf_relocations.h \
	objfile/elf_symbols.c objfile/elf_symbols.h \
	objfile/jit_names.c objfile/jit_names.h \
	objfile/locate.c objfile/locate.h \
	objfile/locate_kernel.c \
	objfile/site.h \
	objfile/source_index.c objfile/source_index.h \
	objfile/symbolizer.c objfile/symbolizer.h
