# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += cli/tables.c cli/tables_options.c cli/tables_options.h
stapwind_SOURCES += cli/dump.c cli/dump_rows.c cli/dump_rows.h
stapwind_SOURCES += cli/check.c cli/check_frame.c cli/check_frame.h
stapwind_SOURCES += cli/check_oracle.c cli/check_oracle.h
