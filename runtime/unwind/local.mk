# SPDX-License-Identifier: MIT OR GPL-2.0-only
core_sources += \
	runtime/unwind/base.h \
	runtime/unwind/cpu.c \
	runtime/unwind/cpu.h \
	runtime/unwind/cpu_x86.c \
	runtime/unwind/cpu_x86.h \
	runtime/unwind/examine.c \
	runtime/unwind/examine.h \
	runtime/unwind/frame.h \
	runtime/unwind/guess.c \
	runtime/unwind/guess.h \
	runtime/unwind/plain.h \
	runtime/unwind/rule.h \
	runtime/unwind/step.c \
	runtime/unwind/step.h \
	runtime/unwind/table.c \
	runtime/unwind/table.h \
	runtime/unwind/table_names.c \
	runtime/unwind/table_verify.c \
	runtime/unwind/tree.c \
	runtime/unwind/tree.h \
	runtime/unwind/walk.c \
	runtime/unwind/walk.h \
	runtime/unwind/walk_plain.h
