# SPDX-License-Identifier: MIT OR GPL-2.0-only
formats_sources += formats/orc.c formats/orc.h
