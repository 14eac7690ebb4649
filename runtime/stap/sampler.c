/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Takes the samples of `stapwind profile`. A script's probes would fix the rate when it is
 * compiled, lock its globals against other CPUs, and miss a CPU that comes online. So this has a
 * timer on each CPU and a hook in the scheduler, and takes its options as the module's parameters.
 * It borrows a probe's context to walk and to print.
 */
#include <asm/irq_regs.h>
#include <linux/cpuhotplug.h>
#include <linux/hrtimer.h>

#include "../compat/timers.h"
#include "../script.h"
#include "probe.h"
#include "watched.c"

static struct {
	unsigned period; /* in nanoseconds; 0 for no samples on the CPU */
	bool off_cpu, omits_user, omits_kernel, only_native;
	int reader; /* the process that reads the records */
} sw_sampling;
module_param_named(period, sw_sampling.period, uint, 0);
module_param_named(off_cpu, sw_sampling.off_cpu, bool, 0);
module_param_named(omits_user, sw_sampling.omits_user, bool, 0);
module_param_named(omits_kernel, sw_sampling.omits_kernel, bool, 0);
module_param_named(only_native, sw_sampling.only_native, bool, 0);
module_param_named(reader, sw_sampling.reader, int, 0);

struct sw_sampler {
	struct hrtimer timer;
	atomic_long_t fired, found_busy,
		overruns; /* an interrupt may come between a load and a store */
};

static DEFINE_PER_CPU(struct sw_sampler, sw_samplers);
static bool sw_sampler_is_ready;
static int sw_hotplug_state;

static bool sw_is_sampling(void)
{
	return READ_ONCE(sw_sampler_is_ready);
}

/* Null if this CPU is in a probe. Without registers, the kernel's walk starts at the hook. */
static struct context *sw_enter_sample(struct pt_regs *regs)
{
	struct context *c = _stp_runtime_entryfn_get_context();

	if (!c)
		return NULL;
	c->probe_type = stp_probe_type_profile_timer;
	c->user_mode_p = regs && user_mode(regs);
	c->kregs = c->user_mode_p ? NULL : regs;
	c->uregs = c->user_mode_p ? regs : NULL;
	c->uwcache_user.state = c->uwcache_kernel.state = uwcache_uninitialized;
	return c;
}

static void sw_leave_sample(struct context *c)
{
	_stp_print_flush();
	_stp_runtime_entryfn_put_context(c);
}

static void sw_print_name(const struct task_struct *task)
{
	char name[TASK_COMM_LEN];

	strscpy(name, task->comm, sizeof(name));
	sw_print_escaped(name);
	_stp_print("\n");
}

static void sw_print_sample(struct context *c, bool is_sleep)
{
	const u64 now = is_sleep ? ktime_get_mono_fast_ns() : 0;
	u64 kernel, user;

	sw_begin_export(atomic_read(&_stp_transport_failures));
	kernel = sw_sampling.omits_kernel ? 0
					  : sw_export_stack(sw_begun_walker(c, SW_KERNEL), false);
	user = sw_sampling.omits_user
		       ? 0
		       : sw_export_stack(sw_begun_walker(c, SW_USER), !sw_sampling.only_native);
	if (!thread_group_leader(current)) {
		_stp_printf("thread %d ", current->pid);
		sw_print_name(current->group_leader);
	}
	if (is_sleep)
		_stp_printf("sleep %llu %llu %d %d %llu ", kernel, user, current->tgid,
			    current->pid, now);
	else
		_stp_printf("sample %llu %llu %d 1 %u ", kernel, user, current->tgid,
			    sw_sampling.off_cpu ? sw_sampling.period : 1);
	sw_print_name(current);
}

/* Is it Stapwind itself that puts the task to sleep, until its tables are there? */
static bool sw_is_held(struct context *c)
{
	struct sw_walker *walker = sw_begun_walker(c, SW_KERNEL);

	sw_whole_depth(walker);
	for (unsigned depth = 0; depth < walker->frames.count; depth++)
		if (within_module(walker->pcs[depth], THIS_MODULE))
			return true;
	return false;
}

static void sw_take_sample(struct pt_regs *regs, bool is_sleep)
{
	struct sw_sampler *sampler = this_cpu_ptr(&sw_samplers);
	struct context *c = sw_enter_sample(regs);

	if (!c || !is_sleep || !sw_is_held(c)) {
		atomic_long_inc(&sampler->fired);
		if (c)
			sw_print_sample(c, is_sleep);
		else
			atomic_long_inc(&sampler->found_busy);
	}
	if (c)
		sw_leave_sample(c);
}

static enum hrtimer_restart sw_on_timer(struct hrtimer *timer)
{
	const bool is_due = sw_is_sampling() && get_irq_regs() && sw_is_watched(current) &&
			    !sw_current_is_helper();
	u64 periods;

	if (is_due)
		sw_take_sample(get_irq_regs(), false);
	/* More than one has passed if interrupts were off, or a hypervisor had paused the CPU. */
	periods = hrtimer_forward_now(timer, sw_sampling.period);
	if (is_due && periods > 1)
		atomic_long_add((long)periods - 1, &this_cpu_ptr(&sw_samplers)->overruns);
	return HRTIMER_RESTART;
}

/* Its reader is left out, as each record would wake that and cause the next. */
static bool sw_watches_sleeps_of(const struct task_struct *task)
{
	return sw_is_watched(task) && task->tgid != sw_sampling.reader;
}

/* Later kernels pass one more argument. */
static void sw_on_switch(void *unused, bool is_preempted, struct task_struct *previous,
			 struct task_struct *next)
{
	struct context *c;

	if (!sw_is_sampling())
		return;
	if (sw_watches_sleeps_of(next) && (c = sw_enter_sample(NULL))) {
		_stp_printf("wake %d %llu\n", next->pid, ktime_get_mono_fast_ns());
		sw_leave_sample(c);
	}
	if (sw_watches_sleeps_of(previous) && !(previous->flags & PF_EXITING) &&
	    !sw_current_is_helper())
		sw_take_sample(NULL, true);
}

static struct sw_tracepoint sw_switch_hook = { "sched_switch", sw_on_switch };

/* These two run on that CPU. */
static int sw_start_timer(unsigned cpu)
{
	struct hrtimer *timer = &per_cpu(sw_samplers, cpu).timer;

	sw_timer_init(timer, sw_on_timer, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(timer, sw_sampling.period, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int sw_stop_timer(unsigned cpu)
{
	hrtimer_cancel(&per_cpu(sw_samplers, cpu).timer);
	return 0;
}

/* For the script's last probe. */
static void sw_print_sampler_totals(void)
{
	long fired = 0, found_busy = 0, overruns = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		fired += atomic_long_read(&per_cpu(sw_samplers, cpu).fired);
		found_busy += atomic_long_read(&per_cpu(sw_samplers, cpu).found_busy);
		overruns += atomic_long_read(&per_cpu(sw_samplers, cpu).overruns);
	}
	_stp_printf("lost %ld the CPU was in a probe\nlost %ld the timer was late\n", found_busy,
		    overruns);
	_stp_printf("fired %ld %llu\n", fired + overruns, ktime_get_mono_fast_ns());
}

/* A shorter period could leave a CPU no time between its samples. */
#define SW_SHORTEST_PERIOD (100 * NSEC_PER_USEC)

/* These two may sleep. The second is safe after any part of the first. */
static int sw_sampler_init(void)
{
	const int error = sw_sampling.period && sw_sampling.period < SW_SHORTEST_PERIOD
				  ? -EINVAL
				  : sw_watch_init();

	if (error)
		return error;
	if (sw_sampling.off_cpu)
		sw_tracepoint_attach(&sw_switch_hook);
	if (sw_sampling.period)
		sw_hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "stapwind:online",
						     sw_start_timer, sw_stop_timer);
	return min(sw_hotplug_state, 0);
}

static void sw_sampler_deinit(void)
{
	if (sw_hotplug_state > 0)
		cpuhp_remove_state(sw_hotplug_state);
	sw_hotplug_state = 0;
	sw_tracepoint_detach(&sw_switch_hook);
	sw_watch_deinit();
}
