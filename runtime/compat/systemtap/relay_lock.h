/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * SystemTap 4.4 drops a message if stapio, which locks the output's inode to read, holds that lock
 * for a fraction of a millisecond. This keeps such messages. It goes before SystemTap's flush.
 */
#ifndef SW_COMPAT_RELAY_LOCK_H
#define SW_COMPAT_RELAY_LOCK_H

#include <linux/sched/clock.h>

/* The end probes may print much, and may wait for the lock, up to a second in all. */
static int sw_trylock_relay_inode(void)
{
	static s64 patience = NSEC_PER_SEC;
	u64 tried_at = local_clock();

	while (!_stp_transport_trylock_relay_inode()) {
		const u64 now = local_clock();

		if (!_stp_exit_flag || !in_task() || irqs_disabled() || patience <= 0)
			return 0;
		patience -= (s64)(now - tried_at);
		tried_at = now;
	}
	return 1;
}

/* One backlog takes one writer at a time. */
#if defined(STP_BULKMODE) || !defined(SW_STAP_WRITES_IN_TURN)
#define _stp_transport_trylock_relay_inode sw_trylock_relay_inode
#else
/* It is sent in one piece, so it may be no larger than the smallest sub-buffer. */
#define SW_BACKLOG_SIZE (64 * 1024)

/* SystemTap's flush defines this, and holds it around each write. It guards the backlog too. */
static stp_spinlock_t _stp_print_lock;
static DEFINE_PER_CPU(bool, sw_holds_relay_inode);

/* Other probes must not wait. Their messages count as transport failures until they are sent. */
static struct {
	size_t size;
	int messages;
	char bytes[SW_BACKLOG_SIZE];
} sw_backlog;

/* Needs both locks. */
static void sw_send_backlog(void)
{
	void *entry;

	if (sw_backlog.size && _stp_data_write_reserve(sw_backlog.size, &entry)) {
		memcpy(_stp_data_entry_data(entry), sw_backlog.bytes, sw_backlog.size);
		_stp_data_write_commit(entry);
		atomic_sub(sw_backlog.messages, &_stp_transport_failures);
	}
	sw_backlog.size = 0;
	sw_backlog.messages = 0;
}

/* Stands in for the transport's timer, as no later message may come to send the backlog. */
static void sw_relay_tick(struct timer_list *timer)
{
	/* With the context taken, no probe on this CPU can ask for these locks. */
	struct context *context =
		READ_ONCE(sw_backlog.size) ? _stp_runtime_entryfn_get_context() : NULL;
	unsigned long flags;

	if (context && _stp_transport_trylock_relay_inode()) {
		stp_spin_lock_irqsave(&_stp_print_lock, flags);
		sw_send_backlog();
		stp_spin_unlock_irqrestore(&_stp_print_lock, flags);
		_stp_transport_unlock_relay_inode();
	}
	if (context)
		_stp_runtime_entryfn_put_context(context);
	__stp_relay_wakeup_timer(timer);
}

static int sw_begin_message(void)
{
	this_cpu_write(sw_holds_relay_inode, sw_trylock_relay_inode());
	return 1;
}

static size_t sw_reserve_message(size_t size, void **entry)
{
	if (this_cpu_read(sw_holds_relay_inode)) {
		sw_send_backlog();
		return _stp_data_write_reserve(size, entry);
	}
	if (size > SW_BACKLOG_SIZE - sw_backlog.size)
		return 0;
	*entry = sw_backlog.bytes + sw_backlog.size;
	sw_backlog.size += size;
	sw_backlog.messages++;
	atomic_inc(&_stp_transport_failures);
	WRITE_ONCE(_stp_relay_data.timer.function, sw_relay_tick);
	return size;
}

static void sw_end_message(void)
{
	if (this_cpu_read(sw_holds_relay_inode))
		_stp_transport_unlock_relay_inode();
}

#undef _stp_data_write_reserve
#define _stp_data_write_reserve sw_reserve_message
#define _stp_transport_trylock_relay_inode sw_begin_message
#define _stp_transport_unlock_relay_inode sw_end_message
#endif

#endif
