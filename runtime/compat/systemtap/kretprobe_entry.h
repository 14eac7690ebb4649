/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * With -fpatchable-function-entry, gcc's DWARF starts a function after ftrace's instructions.
 * SystemTap puts a return probe there, and the kernel takes one only at the symbol itself.
 */
#ifndef SW_KRETPROBE_ENTRY_H
#define SW_KRETPROBE_ENTRY_H

#include <linux/kallsyms.h>
#include <linux/kprobes.h>

/* A landing pad and two instructions to patch. */
#define SW_PATCH_AREA_SIZE 12

static int sw_register_kretprobe(struct kretprobe *probe)
{
	typeof(&kallsyms_lookup_size_offset) locate;
	unsigned long address = (unsigned long)probe->kp.addr, size, offset;
	int error = register_kretprobe(probe);

	if (error != -EINVAL || !address)
		return error;
	locate = (void *)kallsyms_lookup_name("kallsyms_lookup_size_offset");
	if (!locate || !locate(address, &size, &offset) || !offset || offset > SW_PATCH_AREA_SIZE)
		return error;
	probe->kp.addr = (void *)(address - offset);
	return register_kretprobe(probe);
}

#define register_kretprobe sw_register_kretprobe
#endif
