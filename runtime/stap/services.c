/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Lends the runtime SystemTap's static functions and variables. script.h describes them. */

#include "../script.h"
#include "../walker.h"
#include "stapwind_config.h"
#include "stapwind_features.h"

const struct sw_script sw_script = {
	.takes_user_stacks = SW_USER_STACKS,
	.has_late_tables = SW_USER_STACKS && SW_HELPER,
	.names_lines = SW_LINES,
	.takes_ids = SW_IDS,
	.exports_stacks = SW_SAMPLER,
	.is_privileged = STP_PRIVILEGE_CONTAINS(STP_PRIVILEGE, STP_PR_STAPDEV),
	.embedded_count = SW_EMBEDDED_COUNT,
	.max_nesting = MAXNESTING,
	.print_buffer_size = STP_BUFFER_SIZE,
	.walker_size = sizeof(struct sw_walker),
	.quoted_command = SW_QUOTED_COMMAND,
};

extern typeof(_stp_target) sw_stap_target __alias(_stp_target);
extern typeof(_stp_uid) sw_stap_uid __alias(_stp_uid);
extern typeof(_stp_gid) sw_stap_gid __alias(_stp_gid);
typeof(_stp_warn) sw_stap_warn __alias(_stp_warn);
typeof(_stp_printf) sw_stap_printf __alias(_stp_printf);

/* SystemTap has had this lock since 4.5. */
bool sw_stap_lock_printing(unsigned long *interrupts)
{
#ifdef SW_STAP_HAS_PRINT_LOCK
	return _stp_print_trylock_irqsave(interrupts);
#else
	return true;
#endif
}

void sw_stap_unlock_printing(unsigned long *interrupts)
{
#ifdef SW_STAP_HAS_PRINT_LOCK
	_stp_print_unlock_irqrestore(interrupts);
#endif
}

char *sw_stap_reserve(unsigned size)
{
	return _stp_reserve_bytes((int)size);
}

void *sw_stap_allocate(size_t size)
{
	return _stp_vzalloc(size);
}

void *sw_stap_allocate_near(size_t size, int cpu)
{
	return _stp_vzalloc_node(size, cpu_to_node(cpu));
}

void sw_stap_free(void *memory)
{
	if (memory)
		_stp_vfree(memory);
}

bool sw_stap_run_command(char *command)
{
	return _stp_ctl_send(STP_SYSTEM, command, strlen(command) + 1) > 0;
}

void sw_stap_place_section(const char *module, const char *section, unsigned long address)
{
	_stp_kmodule_update_address(module, section, address);
}

bool sw_stap_find_task_work(void)
{
	return !stp_task_work_init();
}

bool sw_stap_add_task_work(struct callback_head *work)
{
	return !task_work_add(current, work, TWA_RESUME);
}

struct callback_head *sw_stap_cancel_task_work(struct task_struct *task,
					       void (*run)(struct callback_head *))
{
	return task_work_cancel(task, run);
}
