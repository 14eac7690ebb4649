/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Keeps SystemTap's transport from writing part of a message, which garbles the output after it.
 * stapio then throws good messages away, and waits a second or two at each gap in their numbers, so
 * that it seems never to end. This is the one file between the transport and the code that writes
 * to it.
 */
#include_next <vsprintf.c>

#include "stapwind_config.h"

#if defined(SW_SUPPORTED) && defined(_STAPLINUX_PRINT_C_) && !defined(SW_VSPRINTF_C)
#define SW_VSPRINTF_C

/* What is left of the current sub-buffer, unless that is too little to start a message in. */
static size_t sw_usable_rest(const struct rchan_buf *buffer)
{
	const size_t size = buffer->chan->subbuf_size;

	return buffer->offset + sizeof(struct _stp_trace) < size ? size - buffer->offset : 0;
}

/* An offset past the end means that there is no current sub-buffer, as all were full. */
static size_t sw_room_for_output(const struct rchan_buf *buffer)
{
	const struct rchan *channel = buffer->chan;
	const size_t used = buffer->subbufs_produced - READ_ONCE(buffer->subbufs_consumed) +
			    (buffer->offset <= channel->subbuf_size);

	return sw_usable_rest(buffer) +
	       (channel->n_subbufs - min(used, channel->n_subbufs)) * channel->subbuf_size;
}

static size_t sw_data_write_reserve(size_t size, void **entry)
{
	struct rchan_buf *buffer =
		_stp_get_rchan_subbuf(_stp_relay_data.rchan->buf, smp_processor_id());

	/* SystemTap counts this as a transport failure, and warns at the end. */
	if (buffer && !_stp_relay_data.overwrite_flag && size > sw_room_for_output(buffer))
		return 0;
#ifndef STAP_TRACE_MAGIC
	/* SystemTap 4.8 leaves junk where a header does not fit. A switch makes that padding. */
	if (buffer && buffer->offset < buffer->chan->subbuf_size && !sw_usable_rest(buffer) &&
	    !__stp_relay_switch_subbuf(buffer, size))
		return 0;
#endif
	return _stp_data_write_reserve(size, entry);
}
#define _stp_data_write_reserve sw_data_write_reserve

#ifdef SW_STAP_LOCKS_RELAY_INODE
#include "relay_lock.h"
#endif
#endif
