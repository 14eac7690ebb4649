/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "drain.h"

#include "../tracepoints.h"

#define SW_DRAIN_PAUSE (HZ / 100 + 1)
/* A reader that takes nothing for this many pauses, about 10 seconds, is stuck. */
#define SW_DRAIN_IDLE_PAUSES (10 * HZ / SW_DRAIN_PAUSE)
/* One Ctrl-C reaches stapio both from the terminal and from stap. The second is not a new wish. */
#define SW_DRAIN_DEAF_TIME HZ

static struct {
	pid_t stapio;
	unsigned long started_at;
	bool is_interrupted;
} sw_drain;

/* Another of stapio's threads takes its signals, so none is ever pending for the one that waits. */
static void sw_after_signal(void *unused, int signal, struct kernel_siginfo *details,
			    struct task_struct *task, int is_for_group, int result)
{
	if (task->tgid == sw_drain.stapio &&
	    time_after(jiffies, sw_drain.started_at + SW_DRAIN_DEAF_TIME) &&
	    (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT))
		WRITE_ONCE(sw_drain.is_interrupted, true);
}

static struct sw_tracepoint sw_signal_hook = { "signal_generate", sw_after_signal };

/* In bytes, padding included: a slow reader may spend seconds on one sub-buffer. */
static size_t sw_unread_output(void)
{
	size_t unread = 0;
	int cpu;

	if (!_stp_relay_data.rchan || !atomic_read(&_stp_ctl_attached))
		return 0;
	for_each_online_cpu(cpu) {
		const struct rchan_buf *buffer =
			_stp_get_rchan_subbuf(_stp_relay_data.rchan->buf, cpu);
		size_t filled, started;

		if (!buffer)
			continue;
		filled = READ_ONCE(buffer->subbufs_produced) - READ_ONCE(buffer->subbufs_consumed);
		started = READ_ONCE(buffer->offset);
		/* An offset past the end means that no sub-buffer was free to start. */
		if (started > buffer->chan->subbuf_size)
			started = 0;
		unread += filled * buffer->chan->subbuf_size + started -
			  READ_ONCE(buffer->bytes_consumed);
	}
	return unread;
}

/* Gives why it has stopped waiting, or null if all has been read. */
static const char *sw_wait_for_reader(void)
{
	size_t before = 0, unread;
	unsigned idle = 0;

	while ((unread = sw_unread_output())) {
		idle = unread == before ? idle + 1 : 0;
		before = unread;
		if (READ_ONCE(sw_drain.is_interrupted) || fatal_signal_pending(current))
			return "the wait for it was interrupted";
		if (idle == SW_DRAIN_IDLE_PAUSES)
			return "nothing has read it for 10 seconds";
		/* Most output is gone after one pause, and a tracepoint takes time to remove. */
		if (!sw_signal_hook.attached && time_after(jiffies, sw_drain.started_at + HZ / 2))
			sw_tracepoint_attach(&sw_signal_hook);
		schedule_timeout_idle(SW_DRAIN_PAUSE);
	}
	return NULL;
}

static noinline void sw_drain_output(void)
{
	const char *why;

	sw_drain.stapio = current->tgid;
	sw_drain.started_at = jiffies;
	why = sw_wait_for_reader();
	if (why)
		_stp_warn("stapwind: up to %zu bytes at the end of the output are lost, as %s",
			  sw_unread_output(), why);
	if (sw_signal_hook.attached) {
		sw_tracepoint_detach(&sw_signal_hook);
		tracepoint_synchronize_unregister();
	}
}
