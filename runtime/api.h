/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What a script's unit may call in the runtime, which is compiled apart from it. Unless it says
 * otherwise, a function needs a running probe, and a walker must have been begun in that probe.
 * Each side is walked only as far as the script asks. Flags are SystemTap's _STP_SYM ones.
 */
#ifndef SW_API_H
#define SW_API_H

#include "walker.h"

/* These run before the first probe and after the last. They may sleep. */
int sw_runtime_init(void);
void sw_runtime_deinit(void); /* safe after any part of the start */

/* Starts at the probed instruction. A walk that cannot start has no frames, and says why. */
void sw_begin_user_walk(struct sw_walker *walker, const struct sw_probe *probe);
void sw_begin_kernel_walk(struct sw_walker *walker, const struct sw_probe *probe);

/* In place of those: the whole kernel stack of a task, if it stays asleep. */
void sw_walk_task(struct sw_walker *walker, struct task_struct *task);

/* Null if the thread has none that can be trusted just now. */
struct pt_regs *sw_user_registers(const struct sw_probe *probe);

/* 0 if there is no such frame, or it is a guess. */
unsigned long sw_frame_pc(struct sw_walker *walker, unsigned depth);

/* The same, for a walk that has only just begun. It changes `regs` to those of that frame. */
unsigned long sw_frame_registers(struct sw_walker *walker, unsigned depth, struct pt_regs *regs);

/* Prints if `text` is null. False if it has written nothing, for there are no frames to name. */
bool sw_write_stack(char *text, size_t size, struct sw_walker *walker, int flags);

/*
 * These two give the kernel's frames, and then the user's with Python's among them. The user's walk
 * must have only just begun.
 */
void sw_write_mixed_stack(char *text, size_t size, struct sw_walker *kernel, struct sw_walker *user,
			  int flags);
u32 sw_mixed_stack_id(struct sw_walker *kernel, struct sw_walker *user);

/* As doc/tapset.md describes them. The depth is the number of frames, or -1. */
const char *sw_whole_status(struct sw_walker *walker);
long sw_whole_depth(struct sw_walker *walker);
void sw_write_method(char *text, size_t size, struct sw_walker *walker, long depth);

/* An address to be named. Only the current task's user addresses can be. */
struct sw_named_address {
	unsigned long site;
	unsigned past;		  /* how far the address lies past the site */
	struct task_struct *task; /* null for a kernel address */
	char *name;		  /* KSYM_NAME_LEN bytes to work in, or null */
};

/* Gives its symbol, or null and then the offset in its object. Safe outside a probe. */
const char *sw_look_up_address(const struct sw_named_address *address, unsigned long *size,
			       unsigned long *offset, const char **object);

/* One line, cut if need be. Prints if `text` is null. Gives the whole line's length. */
int sw_write_address(char *text, size_t size, const struct sw_named_address *address,
		     unsigned long shown, int flags);

/* The id of a walker's stack, or 0 if the ids have run out. */
u32 sw_stack_id(struct sw_walker *walker);
unsigned sw_refused_ids(void);

/* Any number may be given for an id. `scratch` is the user side's walker, begun or not. */
long sw_id_depth(struct sw_walker *scratch, long id);
long sw_id_parent(struct sw_walker *scratch, long id);
const char *sw_id_status(struct sw_walker *scratch, long id);
void sw_print_id(struct sw_walker *scratch, long id);
void sw_print_id_folded(struct sw_walker *scratch, long id);

/*
 * For ids/export.h. The first comes before each sample, with the number of records that have been
 * lost so far. The second writes what is new of a stack, and gives its id, or 0 if there is no
 * stack.
 */
void sw_begin_export(unsigned losses);
u64 sw_export_stack(struct sw_walker *walker, bool is_mixed);

/* Prints control characters and backslashes as \xNN. */
void sw_print_escaped(const char *text);

/* The table helper, or a parser that it has forked. */
bool sw_current_is_helper(void);

/* An interrupt that merely lands on the helper, such as a script's timer, is not its doing. */
bool sw_is_helpers_doing(void);

/* How many files wait for a table. It is 1 until the helper has listed the running processes. */
long sw_tables_pending(void);

/* Does the script have a -c command, which is being held? */
bool sw_holds_command(void);

#endif
