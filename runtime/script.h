/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What the runtime needs of a script and of SystemTap. The runtime is compiled once for all of a
 * kernel's scripts, so it sees neither: stap/services.c, in the script's own unit, supplies these.
 */
#ifndef SW_SCRIPT_H
#define SW_SCRIPT_H

#include <linux/types.h>

/* The hook sets it for a script that takes mixed stacks. Any other is spared their code. */
#ifndef SW_READS_INTERPRETERS
#define SW_READS_INTERPRETERS 0
#endif

struct task_struct;

struct sw_script {
	bool takes_user_stacks, has_late_tables, names_lines, takes_ids, exports_stacks;
	bool is_privileged;
	unsigned embedded_count; /* of sw_embedded_tables */
	unsigned max_nesting;	 /* of its functions */
	unsigned print_buffer_size;
	size_t walker_size;	    /* as its unit has it */
	const char *quoted_command; /* stapwind's path, for a shell */
};

extern const struct sw_script sw_script;

/* The process of -c or -x, or 0, and the user who runs the script. */
extern pid_t sw_stap_target;
extern uid_t sw_stap_uid;
extern gid_t sw_stap_gid;

/* Safe in a probe. */
__printf(1, 2) void sw_stap_warn(const char *format, ...);
__printf(1, 2) void sw_stap_printf(const char *format, ...);

/* For sw_stap_reserve, which gives room in this CPU's print buffer, or null. */
bool sw_stap_lock_printing(unsigned long *interrupts);
void sw_stap_unlock_printing(unsigned long *interrupts);
char *sw_stap_reserve(unsigned size);

/* Zeroed memory that counts against the script's limit. These may sleep. */
void *sw_stap_allocate(size_t size);
void *sw_stap_allocate_near(size_t size, int cpu);
void sw_stap_free(void *memory);

/* Has stapio give it to a shell. */
bool sw_stap_run_command(char *command);

void sw_stap_place_section(const char *module, const char *section, unsigned long address);

/* The kernel exports no task work, but SystemTap finds it. The first may sleep. */
bool sw_stap_find_task_work(void);
bool sw_stap_add_task_work(struct callback_head *work);
struct callback_head *sw_stap_cancel_task_work(struct task_struct *task,
					       void (*run)(struct callback_head *));

#endif
