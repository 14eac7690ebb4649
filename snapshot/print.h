/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Walks every thread of a dumped process and prints its stack on standard output, as text or as
 * JSON. Each frame is printed as soon as it is named, since an overflowed stack has very many.
 */
#ifndef SW_SNAPSHOT_PRINT_H
#define SW_SNAPSHOT_PRINT_H

#include "snapshot/process.h"

struct sw_core_printer;
extern const struct sw_core_printer sw_core_text_printer, sw_core_json_printer;

/*
 * With `groups`, a stack that several threads have is printed once. Files that turn out to be
 * missing are added to process->problems.
 */
void sw_core_print(struct sw_core_process *process, const struct sw_core_printer *printer,
		   bool groups);

#endif
