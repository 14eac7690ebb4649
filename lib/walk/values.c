/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/walk/values.h"

static const sw_u8 core_stops[] = {
	[STAPWIND_STOP_COMPLETE] = SW_STOP_COMPLETE,
	[STAPWIND_STOP_DEPTH] = SW_STOP_DEPTH,
	[STAPWIND_STOP_NO_DATA] = SW_STOP_NO_DATA,
	[STAPWIND_STOP_UNSUPPORTED] = SW_STOP_UNSUPPORTED,
	[STAPWIND_STOP_LOST_REGISTER] = SW_STOP_LOST_REGISTER,
	[STAPWIND_STOP_UNREADABLE] = SW_STOP_UNREADABLE,
	[STAPWIND_STOP_NO_PROGRESS] = SW_STOP_NO_PROGRESS,
	[STAPWIND_STOP_BAD_RETURN] = SW_STOP_BAD_RETURN,
	[STAPWIND_STOP_UNREADABLE_CODE] = SW_STOP_UNREADABLE_CODE,
	[STAPWIND_STOP_NO_MEMORY] = SW_STOP_NO_MEMORY,
};

static const sw_u8 core_methods[] = {
	[STAPWIND_METHOD_REGISTERS] = SW_METHOD_REGISTERS,
	[STAPWIND_METHOD_TABLE] = SW_METHOD_TABLE,
	[STAPWIND_METHOD_INTERRUPT] = SW_METHOD_INTERRUPT,
	[STAPWIND_METHOD_CALL] = SW_METHOD_CALL,
	[STAPWIND_METHOD_FRAME_POINTER] = SW_METHOD_FRAME_POINTER,
	[STAPWIND_METHOD_SNIFF] = SW_METHOD_SNIFF,
};

static unsigned public_value(const sw_u8 *core_values, size_t count, unsigned core_value,
			     unsigned otherwise)
{
	for (unsigned value = 1; value < count; value++)
		if (core_values[value] == core_value)
			return value;
	return otherwise;
}

enum stapwind_stop sw_public_stop(enum sw_stop stop)
{
	return public_value(core_stops, SW_COUNT(core_stops), stop, STAPWIND_STOP_UNREADABLE);
}

struct stapwind_frame sw_public_frame(sw_addr pc, unsigned mark)
{
	return (struct stapwind_frame){
		.pc = sw_code_pointer(pc),
		.method = public_value(core_methods, SW_COUNT(core_methods), mark & SW_MARK_METHOD,
				       STAPWIND_METHOD_TABLE),
		.flags = (mark & SW_MARK_EXACT_PC ? STAPWIND_FRAME_EXACT_PC : 0) |
			 (mark & SW_MARK_INEXACT ? STAPWIND_FRAME_INEXACT : 0),
	};
}

const char *stapwind_stop_text(enum stapwind_stop stop)
{
	if (stop == STAPWIND_STOP_NO_MEMORY)
		return "out of memory";
	return stop && stop < SW_COUNT(core_stops) ? sw_stop_text(core_stops[stop]) : "unknown";
}

const char *stapwind_method_text(enum stapwind_method method)
{
	return method && method < SW_COUNT(core_methods) ? sw_method_text(core_methods[method])
							 : "unknown";
}
