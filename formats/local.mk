# SPDX-License-Identifier: MIT OR GPL-2.0-only
formats_sources += formats/ehabi.c formats/ehabi.h formats/orc.c formats/orc.h
formats_sources += formats/sframe.c formats/sframe.h formats/sframe_rows.c
formats_sources += formats/cursor.h formats/cfi.h formats/cfi_private.h formats/cfi_decode.c \
	formats/cfi_entry.c formats/cfi_expression.c formats/cfi_rows.c
