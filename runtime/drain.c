/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * stapio stops reading once the module has ended, or a fixed time later, and what it has not read
 * by then is lost. Scripts print their stacks in `probe end`, so the module waits for it.
 */

#define SW_DRAIN_PAUSE_MS 10
#define SW_DRAIN_IDLE_PAUSES 100

/* In sub-buffers. */
static size_t sw_unread_output(void)
{
	size_t unread = 0;
	int cpu;

	for_each_online_cpu(cpu)
	{
		const struct rchan_buf *buffer =
			_stp_get_rchan_subbuf(_stp_relay_data.rchan->buf, cpu);

		if (buffer)
			unread += READ_ONCE(buffer->subbufs_produced) -
				  READ_ONCE(buffer->subbufs_consumed) + !!READ_ONCE(buffer->offset);
	}
	return unread;
}

/* No probe may run any more. It gives up on a reader that has stopped making progress. */
static void sw_drain_output(void)
{
	size_t least = SIZE_MAX, unread;
	unsigned idle = 0;

	while (_stp_relay_data.rchan && atomic_read(&_stp_ctl_attached) &&
	       !fatal_signal_pending(current) && (unread = sw_unread_output())) {
		idle = unread < least ? 0 : idle + 1;
		least = min(least, unread);
		if (idle == SW_DRAIN_IDLE_PAUSES)
			return;
		msleep(SW_DRAIN_PAUSE_MS);
	}
}
