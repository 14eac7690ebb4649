# SPDX-License-Identifier: MIT OR GPL-2.0-only
translator_sources += \
	objfile/alias.c objfile/alias.h \
	objfile/bounds.h \
	objfile/debug_file.c objfile/debug_file.h \
	objfile/debug_search.c objfile/debug_search.h \
	objfile/decompress.c objfile/decompress.h \
	objfile/demangle.c objfile/demangle.h \
	objfile/go_closures.c objfile/go_closures.h \
	objfile/go_file.c objfile/go_file.h \
	objfile/dwarf_package.c objfile/dwarf_package.h \
	objfile/elf_contents.c objfile/elf_contents.h \
	objfile/elf_file.c objfile/elf_file.h \
	objfile/elf_relocations.c objfile/elf_relocations.h \
	objfile/elf_symbols.c objfile/elf_symbols.h \
	objfile/function_index.c objfile/function_index.h \
	objfile/jit_names.c objfile/jit_names.h \
	objfile/line_program.c objfile/line_program.h \
	objfile/load_relocations.c objfile/load_relocations.h \
	objfile/locate.c objfile/locate.h \
	objfile/locate_kernel.c \
	objfile/memory_elf.c objfile/memory_elf.h \
	objfile/package_index.c objfile/package_index.h \
	objfile/site.h \
	objfile/source_index.c objfile/source_index.h \
	objfile/source_lines.c objfile/source_lines.h \
	objfile/symbolizer.c objfile/symbolizer.h \
	objfile/unsized.c objfile/unsized.h
