/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* In a script that takes stacks, names and lines come from our tables. The rest is stock. */
#include "stapwind_config.h"

#ifndef SW_STACKS
#include_next <sym.c>
#elif !defined(SW_SYM_C)
#define SW_SYM_C

/* Leaves out the interpreter of .debug_line. */
#undef STP_NEED_LINE_DATA

#define _stp_kallsyms_lookup sw_stock_kallsyms_lookup
#define _stp_linenumber_lookup sw_stock_linenumber_lookup
#define _stp_snprint_addr sw_stock_snprint_addr
#define _stp_print_addr sw_stock_print_addr
#include_next <sym.c>
#undef _stp_kallsyms_lookup
#undef _stp_linenumber_lookup
#undef _stp_snprint_addr
#undef _stp_print_addr
#endif
