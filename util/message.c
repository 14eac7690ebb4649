/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "util/message.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 0))) static void say(const char *prefix, const char *format,
						      va_list arguments)
{
	fflush(stdout);
	fprintf(stderr, "stapwind: %s", prefix);
	vfprintf(stderr, format, arguments);
}

int sw_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("", format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	return SW_EXIT_FAILURE;
}

int sw_fail_usage(const char *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("", format, arguments);
	va_end(arguments);
	fprintf(stderr, "; see 'stapwind %s%s--help'\n", command, *command ? " " : "");
	return SW_EXIT_USAGE;
}

void sw_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say("warning: ", format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
}
