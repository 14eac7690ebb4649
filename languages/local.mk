# SPDX-License-Identifier: MIT OR GPL-2.0-only
interpreter_sources = \
	languages/interpreter.c languages/interpreter.h \
	languages/python/code.c languages/python/code.h \
	languages/python/frames.c \
	languages/python/layout.c languages/python/layout.h \
	languages/python/memo.c languages/python/memo.h \
	languages/python/python.h
translator_sources += $(interpreter_sources) \
	languages/go/pclntab.c languages/go/pclntab.h \
	languages/go/rules.c languages/go/rules.h
nobase_dist_pkgdata_DATA += $(interpreter_sources)
