# SPDX-License-Identifier: MIT OR GPL-2.0-only
translator_sources += \
	util/cache.c util/cache.h \
	util/find_program.c util/find_program.h \
	util/intern.c util/intern.h \
	util/memory.c util/memory.h \
	util/message.c util/message.h \
	util/output.c util/output.h \
	util/range_index.c util/range_index.h \
	util/text.c util/text.h
