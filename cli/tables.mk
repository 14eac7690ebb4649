# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += cli/tables.c cli/tables_options.c cli/tables_options.h
