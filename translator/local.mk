# SPDX-License-Identifier: MIT OR GPL-2.0-only
translator_sources += \
	translator/anchors.c \
	translator/bounds.h \
	translator/debug_file.c translator/debug_file.h \
	translator/decompress.c translator/decompress.h \
	translator/elf_file.c translator/elf_file.h \
	translator/elf_symbols.c \
	translator/emit.c translator/emit.h \
	translator/intern.c translator/intern.h \
	translator/intern_rule.h \
	translator/line_header.c \
	translator/lines.c translator/lines.h \
	translator/memory.c translator/memory.h \
	translator/object.c translator/object.h \
	translator/output.c translator/output.h \
	translator/pack.c translator/pack.h \
	translator/pack_names.c \
	translator/pack_rules.c \
	translator/plt.c translator/plt.h \
	translator/plt_arm.c \
	translator/rows.c translator/rows.h \
	translator/source_dwarf.c \
	translator/source_ehabi.c \
	translator/source_orc.c \
	translator/source_sframe.c \
	translator/sources.c translator/sources.h \
	translator/symbols.c translator/symbols.h \
	translator/translate.c translator/translate.h
