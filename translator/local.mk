# SPDX-License-Identifier: MIT OR GPL-2.0-only
translator_sources += \
	translator/discarded.c translator/discarded.h \
	translator/emit.c translator/emit.h \
	translator/intern_rule.h \
	translator/names/anchors.c \
	translator/names/line_header.c \
	translator/names/lines.c translator/names/lines.h \
	translator/names/plt.c translator/names/plt.h \
	translator/names/plt_arm.c \
	translator/names/symbols.c translator/names/symbols.h \
	translator/object.c translator/object.h \
	translator/pack/names.c \
	translator/pack/pack.c translator/pack/pack.h \
	translator/pack/rules.c \
	translator/rows.c translator/rows.h \
	translator/sources/code_flow.c translator/sources/code_flow.h \
	translator/sources/dwarf.c \
	translator/sources/ehabi.c \
	translator/sources/frame_shape.c translator/sources/frame_shape.h \
	translator/sources/go.c \
	translator/sources/orc.c \
	translator/sources/sframe.c \
	translator/sources/sources.c translator/sources/sources.h \
	translator/sources/startup.c \
	translator/translate.c translator/translate.h \
	translator/translation.h

# The command alone uses these.
stapwind_SOURCES += \
	translator/inspect/compare_rule.c translator/inspect/compare_rule.h \
	translator/inspect/oracle.c translator/inspect/oracle.h \
	translator/inspect/table_rows.c translator/inspect/table_rows.h \
	translator/late/cache.c translator/late/cache.h \
	translator/late/parser.c translator/late/parser.h \
	translator/pass/embed.c translator/pass/embed.h \
	translator/pass/needs.c translator/pass/needs.h \
	translator/pass/stap_options.c translator/pass/stap_options.h \
	translator/pass/stap_process.c translator/pass/stap_process.h \
	translator/pass/stap_symbols.c translator/pass/stap_symbols.h
