/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "uprobe_trampolines.h"

#include <linux/uprobes.h>

#include "../cpu/registers.h"
#include "../kernel/unexported.h"
#include "../user/vma.h"
#include "memory.h"

#if defined(CONFIG_X86_64) && defined(CONFIG_UPROBES)
#define SW_TRAMPOLINE_SIZE 32
#define SW_RED_ZONE 128

/* What remains to be run of a trampoline. */
struct sw_trampoline_rest {
	int slot;	   /* from sp to the word that it returns by */
	unsigned released; /* the bytes that its return drops beyond that */
	bool has_call;	   /* the system call is still to come */
	bool follows_call;
};

/* The kernel's functions that run while the user's pc and sp do not belong together. */
static struct sw_range sw_uretprobe_call, sw_uprobe_call;

static void sw_uprobe_trampolines_init(void)
{
	sw_uretprobe_call = sw_function_range("__x64_sys_uretprobe");
	sw_uprobe_call = sw_function_range("__x64_sys_uprobe");
}

/* From memory, not from the file: it is what uprobes has written that matters. */
static bool sw_read_live_code(const struct sw_mapping *mapping, unsigned long address, void *bytes,
			      unsigned size)
{
	return sw_range_has(mapping->loaded, address, size) &&
	       !raw_copy_from_user(bytes, SW_POINTER(address), size);
}

/* For an address that may be junk, and so may be a device's. */
static bool sw_read_live_memory(struct sw_walk *walk, unsigned long address, void *bytes,
				unsigned size)
{
	struct sw_range readable;

	return walk->given.ops->find_stack(walk, address, &readable) &&
	       sw_range_has(readable, address, size) &&
	       !raw_copy_from_user(bytes, SW_POINTER(address), size);
}

/* False unless the pc is in a trampoline that is made of the instructions which we know. */
static bool sw_read_trampoline(const struct sw_walk *walk, const struct sw_mapping *mapping,
			       unsigned long pc, struct sw_trampoline_rest *rest)
{
	unsigned long at = pc - mapping->loaded.start;
	u8 code[SW_TRAMPOLINE_SIZE];

	if (walk->given.cpu != sw_native_cpu() || at >= sizeof(code) ||
	    !sw_read_live_code(mapping, mapping->loaded.start, code, sizeof(code)))
		return false;
	*rest = (struct sw_trampoline_rest){ .follows_call = at >= 2 && !memcmp(code + at - 2,
										"\x0f\x05", 2) };
	while (at + 3 <= sizeof(code)) {
		const u8 *next = code + at, *opcode = next + (*next == 0x41);

		if ((*opcode & 0xf0) == 0x50) { /* push or pop */
			rest->slot += *opcode & 8 ? 8 : -8;
			at += opcode + 1 - next;
		} else if (!memcmp(next, "\x48\xc7\xc0", 3)) { /* mov $NUMBER, %rax */
			at += 7;
		} else if (!memcmp(next, "\x0f\x05", 2)) { /* syscall */
			rest->has_call = true;
			at += 2;
		} else {
			rest->released = *next == 0xc2 ? next[1] | next[2] << 8 : 0;
			return *next == 0xc2 || *next == 0xc3; /* ret */
		}
	}
	return false;
}

/* The slot whose return address the newest return probe has taken, or 0. */
static unsigned long sw_newest_hooked_slot(void)
{
	const struct return_instance *record =
		current->utask ? READ_ONCE(current->utask->return_instances) : NULL;
	unsigned long slot;

	return SW_PEEK(&slot, record->stack) ? slot : 0;
}

/* Does sp point at copies of the registers that a trampoline pushes, in the order of either one? */
static bool sw_stands_on_pushes(struct sw_walk *walk, const struct pt_regs *regs)
{
	unsigned long top[3];

	return sw_uretprobe_call.size && sw_read_live_memory(walk, regs->sp, top, sizeof(top)) &&
	       ((top[0] == regs->ax && top[1] == regs->r11 && top[2] == regs->cx) ||
		(top[0] == regs->r11 && top[1] == regs->cx && top[2] == regs->ax));
}

/* Does the slot hold the return address of a direct call to the target? */
static bool sw_holds_call_to(struct sw_walk *walk, unsigned long slot, unsigned long target)
{
	struct {
		u8 opcode;
		s32 distance;
	} __packed call;
	unsigned long end;

	return sw_read_live_memory(walk, slot, &end, sizeof(end)) &&
	       sw_read_live_memory(walk, end - sizeof(call), &call, sizeof(call)) &&
	       call.opcode == 0xe8 && end + call.distance == target;
}

/*
 * The kernel moves the pc out of a trampoline and sp off its pushes at different moments. Its own
 * pc does not always tell when: it may be in a callee, a return thunk, another interrupt or the
 * scheduler.
 */
static bool sw_rewind_return_trampoline(struct sw_walk *walk, const struct sw_mapping *mapping,
					const struct pt_regs *regs,
					const struct pt_regs *interrupted)
{
	struct sw_registers *registers = &walk->anchor.registers;
	struct sw_trampoline_rest rest;
	unsigned long slot;

	if (interrupted && (sw_range_has(sw_uretprobe_call, interrupted->ip, 1) ||
			    sw_range_has(sw_uprobe_call, interrupted->ip, 1)))
		return false;
	if (!mapping || !mapping->is_uprobe_area)
		return !sw_stands_on_pushes(walk, regs);
	if (!sw_read_trampoline(walk, mapping, regs->ip, &rest))
		return true;
	slot = regs->sp + rest.slot;
	if (mapping->is_probe_trampoline)
		return !rest.follows_call || sw_holds_call_to(walk, slot, mapping->loaded.start);
	if (rest.follows_call && sw_newest_hooked_slot() == regs->sp - sizeof(long))
		slot = regs->sp - sizeof(long); /* the kernel has undone the pushes */
	else if (rest.follows_call && sw_newest_hooked_slot() != slot)
		/* The kernel clears orig_ax first, and sets cx once the slot holds the address. */
		return regs->orig_ax == -1UL && regs->cx == regs->ip;
	else if (!rest.follows_call && !rest.has_call)
		return true;
	registers->pc = mapping->loaded.start;
	registers->values[SW_RSP] = slot + sizeof(long);
	return true;
}

static void sw_trampoline_rule(struct sw_walk *walk, const struct sw_mapping *mapping,
			       unsigned long site, struct sw_rule *rule)
{
	struct sw_trampoline_rest rest;

	if (!sw_read_trampoline(walk, mapping, site, &rest))
		return;
	/* A signal has come before the call, so the slot holds no return address yet. */
	if (rest.has_call && !mapping->is_probe_trampoline) {
		sw_rule_init(rule, SW_RULE_UNSUPPORTED);
		return;
	}
	walk->given.cpu->entry_rule(walk->given.cpu, rule);
	rule->cfa.offset += rest.slot + (s32)rest.released;
	rule->return_address.offset -= (s32)rest.released;
	/* The file has a nop where the call is, so this is no return address to the table. */
	if (mapping->is_probe_trampoline)
		rule->flags |= SW_RULE_INTERRUPT;
}

static void sw_allow_for_probe_call(const struct sw_mapping *mapping, unsigned long site,
				    struct sw_rule *rule)
{
	static const u8 expected[] = {
		0x48, 0x8d, 0x64, 0x24, 0x80, 0xe8
	}; /* lea -128(%rsp), %rsp; call */
	struct {
		u8 opcodes[sizeof(expected)];
		s32 distance;
	} __packed code;
	struct sw_vma target;

	if (sw_uprobe_call.size && rule->kind == SW_RULE_FRAME && rule->cfa.base == SW_RSP &&
	    sw_has_uprobes() &&
	    sw_read_live_code(mapping, site + 1 - sizeof(expected), &code, sizeof(code)) &&
	    !memcmp(code.opcodes, expected, sizeof(expected)) &&
	    sw_find_vma(site + 1 + sizeof(code.distance) + code.distance, &target,
			&SW_SHORT_PATIENCE) &&
	    sw_is_special(&target, SW_PROBE_TRAMPOLINE_NAME))
		rule->cfa.offset += SW_RED_ZONE;
}
#else
static void sw_uprobe_trampolines_init(void)
{
}

static bool sw_rewind_return_trampoline(struct sw_walk *walk, const struct sw_mapping *mapping,
					const struct pt_regs *regs,
					const struct pt_regs *interrupted)
{
	return true;
}

static void sw_trampoline_rule(struct sw_walk *walk, const struct sw_mapping *mapping,
			       unsigned long site, struct sw_rule *rule)
{
}

static void sw_allow_for_probe_call(const struct sw_mapping *mapping, unsigned long site,
				    struct sw_rule *rule)
{
}
#endif
