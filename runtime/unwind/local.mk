# SPDX-License-Identifier: MIT OR GPL-2.0-only
core_sources += \
	runtime/unwind/base.h \
	runtime/unwind/cached_step.h \
	runtime/unwind/call_site.c runtime/unwind/call_site.h \
	runtime/unwind/check_frame.c runtime/unwind/check_frame.h \
	runtime/unwind/compact_rule.c runtime/unwind/compact_rule.h \
	runtime/unwind/cpu/aarch64/decode.c \
	runtime/unwind/cpu/aarch64/descriptor.c runtime/unwind/cpu/aarch64/descriptor.h \
	runtime/unwind/cpu/arm/decode.c runtime/unwind/cpu/arm/decode.h \
	runtime/unwind/cpu/arm/decode_thumb.c \
	runtime/unwind/cpu/arm/descriptor.c runtime/unwind/cpu/arm/descriptor.h \
	runtime/unwind/cpu/cpu.h \
	runtime/unwind/cpu/instruction.h \
	runtime/unwind/cpu/machines.c runtime/unwind/cpu/machines.h \
	runtime/unwind/cpu/x86/decode.c \
	runtime/unwind/cpu/x86/descriptor.c runtime/unwind/cpu/x86/descriptor.h \
	runtime/unwind/frame.h \
	runtime/unwind/generated.c runtime/unwind/generated.h \
	runtime/unwind/guess/emulate.c runtime/unwind/guess/emulate.h \
	runtime/unwind/guess/scratch.h \
	runtime/unwind/guess/guess.c runtime/unwind/guess/guess.h \
	runtime/unwind/guess/linked.h \
	runtime/unwind/guess/linked_guess.c \
	runtime/unwind/guess/linked_prologue.c \
	runtime/unwind/guess/linked_settle.c \
	runtime/unwind/guess/predict.c runtime/unwind/guess/predict.h \
	runtime/unwind/registers.h \
	runtime/unwind/rule.h \
	runtime/unwind/rule_cache.c runtime/unwind/rule_cache.h \
	runtime/unwind/step.c runtime/unwind/step.h \
	runtime/unwind/table/lookup.c \
	runtime/unwind/table/names.c \
	runtime/unwind/table/table.h \
	runtime/unwind/table/verify.c \
	runtime/unwind/tree.c runtime/unwind/tree.h \
	runtime/unwind/walk.c runtime/unwind/walk.h \
	runtime/unwind/walk_cached.h \
	runtime/unwind/walk_state.h
