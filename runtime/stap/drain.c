/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "drain.h"

#define SW_DRAIN_PAUSE_MS 10
#define SW_DRAIN_IDLE_PAUSES 200

/* In bytes, padding included: a slow reader may spend seconds on one sub-buffer. */
static size_t sw_unread_output(void)
{
	size_t unread = 0;
	int cpu;

	for_each_online_cpu(cpu) {
		const struct rchan_buf *buffer =
			_stp_get_rchan_subbuf(_stp_relay_data.rchan->buf, cpu);
		size_t filled;

		if (!buffer)
			continue;
		filled = READ_ONCE(buffer->subbufs_produced) - READ_ONCE(buffer->subbufs_consumed);
		unread += filled * buffer->chan->subbuf_size + READ_ONCE(buffer->offset);
		if (filled)
			unread -= READ_ONCE(buffer->bytes_consumed);
	}
	return unread;
}

static void sw_drain_output(void)
{
	size_t before = 0, unread;
	unsigned idle = 0;

	while (_stp_relay_data.rchan && atomic_read(&_stp_ctl_attached) &&
	       !fatal_signal_pending(current) && (unread = sw_unread_output())) {
		idle = unread == before ? idle + 1 : 0;
		before = unread;
		if (idle == SW_DRAIN_IDLE_PAUSES)
			return;
		msleep(SW_DRAIN_PAUSE_MS);
	}
}
