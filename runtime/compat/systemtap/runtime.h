/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Wraps the start of SystemTap's runtime in the shims that it needs, whoever unwinds. */
#include "stapwind_config.h"

#ifdef SW_HAVE_UPROBE_HANDLES
/* Else no script starts, for want of a function that linux/uprobes-inode.c here supplies. */
#define STAPCONF_UPROBE_UNREGISTER_EXPORTED 1
#endif

#include_next <runtime.h>

#if defined(CONFIG_ARM64) && defined(CONFIG_KRETPROBES)
#include "kretprobe_entry.h"
#endif
