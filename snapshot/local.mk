# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	snapshot/code_file.c snapshot/code_file.h \
	snapshot/core/block_cache.c snapshot/core/block_cache.h \
	snapshot/core/copied_code.c snapshot/core/copied_code.h \
	snapshot/core/file.c snapshot/core/file.h \
	snapshot/core/layout.c snapshot/core/layout.h \
	snapshot/core/link_map.c snapshot/core/link_map.h \
	snapshot/core/walk.c \
	snapshot/interpreted.c snapshot/interpreted.h \
	snapshot/likeness.c snapshot/likeness.h \
	snapshot/live/core_writer.c snapshot/live/core_writer.h \
	snapshot/live/heap.c snapshot/live/heap.h \
	snapshot/live/image.c snapshot/live/image.h \
	snapshot/live/process.c snapshot/live/process.h \
	snapshot/live/small_core.c snapshot/live/small_core.h \
	snapshot/live/task.c snapshot/live/task.h \
	snapshot/live/threads.c snapshot/live/threads.h \
	snapshot/object.c snapshot/object.h \
	snapshot/print.c snapshot/print.h \
	snapshot/process.c snapshot/process.h \
	snapshot/sample/files.c snapshot/sample/files.h \
	snapshot/sample/space.c snapshot/sample/space.h \
	snapshot/sample/go_chain.c snapshot/sample/go_chain.h \
	snapshot/sample/sample.h \
	snapshot/sample/walk.c snapshot/sample/walk.h \
	snapshot/walk.c snapshot/walk.h
