/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A core may lack the first page of a file, and so its build-id: qemu-user's always do on ARM. It
 * still has the data that was relocated and then made read-only (RELRO). That holds the dynamic
 * section, and pointers to functions and constants all over the file, which move when the code
 * changes size. Comparing them with a candidate file tells most builds apart.
 */
#ifndef SW_SNAPSHOT_LIKENESS_H
#define SW_SNAPSHOT_LIKENESS_H

#include "snapshot/core/file.h"

enum sw_likeness { SW_SAME_BUILD, SW_OTHER_BUILD, SW_UNKNOWN_BUILD };

/* `start` is where the file's first page was mapped. */
enum sw_likeness sw_compare_with_core(const struct sw_core_file *core, Elf *elf, sw_addr start);

#endif
