# SPDX-License-Identifier: MIT OR GPL-2.0-only
core_sources += runtime/unwind/cpu_aarch64.c runtime/unwind/cpu_aarch64.h
formats_sources += formats/sframe.c formats/sframe.h formats/sframe_rows.c
