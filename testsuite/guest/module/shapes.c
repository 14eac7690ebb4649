/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Kernel stacks of known shape. Writing a case's name to the parameter `run` brings it about. */
#include <linux/delay.h>
#include <linux/ftrace.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(5, 11, 0)
#define kthread_complete_and_exit complete_and_exit
#define ftrace_regs pt_regs
#define ftrace_free_filter(ops) ((void)(ops))
#endif

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#define FRAME noinline __attribute__((noclone, used))

#ifndef PADDING
#define PADDING 8
#endif

static const char *current_case;
static bool reached, is_nested;
static int count_before_interrupt, tries_left;

/* The script probes this, and takes the case's name from its argument. */
static FRAME void shapes_leaf(const char *name)
{
	asm volatile("" ::"r"(name) : "memory");
	WRITE_ONCE(reached, true);
}

static FRAME void shapes_middle(void)
{
	volatile char bytes[PADDING];

	bytes[0] = 1;
	shapes_leaf(current_case);
	bytes[1] = bytes[0];
}

static FRAME void hooked_recursion(int depth) /* NOLINT(misc-no-recursion): the shape under test */
{
	if (depth)
		hooked_recursion(depth - 1);
	else
		shapes_middle();
	barrier();
}

static FRAME void hooked_tail_caller(int depth)
{
	hooked_recursion(depth);
}

/* Another interrupt may come first, and let ours in while it runs softirqs or schedules. */
static bool interrupts_task_directly(void)
{
	if ((preempt_count() & ~HARDIRQ_MASK) == count_before_interrupt || !--tries_left)
		return true;
	WRITE_ONCE(is_nested, true);
	WRITE_ONCE(reached, true);
	return false;
}

static FRAME void in_interrupt_handler(struct irq_work *work)
{
	if (interrupts_task_directly())
		shapes_middle();
	barrier();
}

static FRAME void in_tasklet(struct tasklet_struct *tasklet)
{
	shapes_middle();
	barrier();
}

static DECLARE_TASKLET(tasklet, in_tasklet);

static FRAME void raises_softirq(struct irq_work *work)
{
	if (interrupts_task_directly())
		tasklet_schedule(&tasklet);
}

static FRAME int in_thread(void *done)
{
	shapes_middle();
	kthread_complete_and_exit(done, 0);
}

/* Interrupts come in here and nowhere else. */
static FRAME void is_interrupted(void)
{
#if defined(CONFIG_X86)
	asm volatile("sti" ::: "memory");
#else
	local_irq_enable();
#endif
	while (!READ_ONCE(reached))
		barrier();
}

static FRAME void interrupts_itself(void (*function)(struct irq_work *))
{
	static struct irq_work work;

	init_irq_work(&work, function);
#ifdef CONFIG_PREEMPT_RT
	/* Else it would run in a thread. */
	atomic_or(IRQ_WORK_HARD_IRQ, &work.node.a_flags);
#endif
	tries_left = 10;
	do {
		WRITE_ONCE(is_nested, false);
		WRITE_ONCE(reached, false);
		local_irq_disable();
		count_before_interrupt = preempt_count();
		irq_work_queue(&work);
		is_interrupted();
		irq_work_sync(&work);
	} while (READ_ONCE(is_nested));
	tasklet_kill(&tasklet);
}

#ifdef CONFIG_X86
static FRAME int in_nmi_handler(unsigned type, struct pt_regs *regs)
{
	if (READ_ONCE(reached))
		return NMI_DONE;
	shapes_middle();
	return NMI_HANDLED;
}

static FRAME void takes_nmi(void)
{
	register_nmi_handler(NMI_LOCAL, in_nmi_handler, NMI_FLAG_FIRST, "shapes");
	apic->send_IPI(get_cpu(), NMI_VECTOR);
	is_interrupted();
	put_cpu();
	unregister_nmi_handler(NMI_LOCAL, "shapes");
}
#endif

static FRAME void is_traced(void)
{
	barrier();
}

static FRAME void in_ftrace_callback(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
				     struct ftrace_regs *regs)
{
	shapes_middle();
	barrier();
}

static FRAME void calls_traced(void)
{
	static struct ftrace_ops ops = { .func = in_ftrace_callback };

	ftrace_set_filter_ip(&ops, (unsigned long)is_traced, 0, 1);
	register_ftrace_function(&ops);
	is_traced();
	unregister_ftrace_function(&ops);
	ftrace_free_filter(&ops);
}

static FRAME int shapes_run(const char *name, const struct kernel_param *parameter)
{
	DECLARE_COMPLETION_ONSTACK(done);

	current_case = name;
	reached = false;
	if (!strcmp(name, "interrupt"))
		interrupts_itself(in_interrupt_handler);
	else if (!strcmp(name, "softirq"))
		interrupts_itself(raises_softirq);
#ifdef CONFIG_X86
	else if (!strcmp(name, "nmi"))
		takes_nmi();
#endif
	else if (!strcmp(name, "ftrace"))
		calls_traced();
	else if (!strcmp(name, "thread") && !IS_ERR(kthread_run(in_thread, &done, "shapes")))
		wait_for_completion(&done);
	else if (str_has_prefix(name, "hooks"))
		hooked_tail_caller(strlen("abc") + reached);
	else
		shapes_middle();
	return 0;
}

static const struct kernel_param_ops run_operations = { .set = shapes_run };
module_param_cb(run, &run_operations, NULL, 0200);

static int __init shapes_init(void)
{
	current_case = "init";
	shapes_middle();
	return 0;
}

static void __exit shapes_exit(void)
{
	current_case = "exit";
	shapes_middle();
	barrier();
}

module_init(shapes_init);
module_exit(shapes_exit);
MODULE_LICENSE("Dual MIT/GPL");
