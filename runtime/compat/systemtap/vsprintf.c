/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * SystemTap 4.8 drops a message, and leaves junk that garbles the output after it, whenever its
 * header would not fit in what is left of a 4 KiB sub-buffer. Stacks fill those quickly. This is
 * the one file between the transport and the code that writes to it.
 */
#include_next <vsprintf.c>
#include "stapwind_config.h"

#if defined(SW_SUPPORTED) && !defined(STAP_TRACE_MAGIC) && defined(_STAPLINUX_PRINT_C_) && \
	!defined(SW_VSPRINTF_C)
#define SW_VSPRINTF_C

static size_t sw_data_write_reserve(size_t size, void **entry)
{
	struct rchan_buf *buffer =
		_stp_get_rchan_subbuf(_stp_relay_data.rchan->buf, smp_processor_id());

	/* A switch makes the rest padding, which readers never see. */
	if (buffer && buffer->offset < buffer->chan->subbuf_size &&
	    buffer->chan->subbuf_size - buffer->offset <= sizeof(struct _stp_trace) &&
	    !__stp_relay_switch_subbuf(buffer, size))
		return 0;
	return _stp_data_write_reserve(size, entry);
}
#define _stp_data_write_reserve sw_data_write_reserve
#endif
