# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	snapshot/core/block_cache.c snapshot/core/block_cache.h \
	snapshot/core/copied_code.c snapshot/core/copied_code.h \
	snapshot/core/file.c snapshot/core/file.h \
	snapshot/core/layout.c snapshot/core/layout.h \
	snapshot/core/link_map.c snapshot/core/link_map.h \
	snapshot/likeness.c snapshot/likeness.h \
	snapshot/object.c snapshot/object.h \
	snapshot/print.c snapshot/print.h \
	snapshot/process.c snapshot/process.h \
	snapshot/walk.c
