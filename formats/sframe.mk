# SPDX-License-Identifier: MIT OR GPL-2.0-only
formats_sources += formats/sframe.c formats/sframe.h formats/sframe_rows.c
