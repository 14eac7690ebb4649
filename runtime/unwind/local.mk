# SPDX-License-Identifier: MIT OR GPL-2.0-only
core_sources += \
	runtime/unwind/base.h \
	runtime/unwind/call_site.c \
	runtime/unwind/call_site.h \
	runtime/unwind/cpu.c \
	runtime/unwind/cpu.h \
	runtime/unwind/cpu_x86.c \
	runtime/unwind/cpu_x86.h \
	runtime/unwind/decode_x86.c \
	runtime/unwind/examine.c \
	runtime/unwind/examine.h \
	runtime/unwind/frame.h \
	runtime/unwind/guess.c \
	runtime/unwind/guess.h \
	runtime/unwind/instruction.h \
	runtime/unwind/plain.h \
	runtime/unwind/predict.c \
	runtime/unwind/predict.h \
	runtime/unwind/rule.h \
	runtime/unwind/step.c \
	runtime/unwind/step.h \
	runtime/unwind/table.c \
	runtime/unwind/table.h \
	runtime/unwind/table_names.c \
	runtime/unwind/table_verify.c \
	runtime/unwind/trace.c \
	runtime/unwind/trace.h \
	runtime/unwind/tree.c \
	runtime/unwind/tree.h \
	runtime/unwind/walk.c \
	runtime/unwind/walk.h \
	runtime/unwind/walk_plain.h
