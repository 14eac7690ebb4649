# SPDX-License-Identifier: MIT OR GPL-2.0-only
EXTRA_DIST += calls/preload/hooks.map

if HAVE_LTTNG_UST
lib_LTLIBRARIES += libstapwind-calls.la libstapwind-calls-fast.la

# _LGPL_SOURCE lets LTTng inline its read-side lock, as it may in code of a compatible licence.
calls_cppflags = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS) -D_LGPL_SOURCE
# The lock's state is then reached without a call too.
calls_cflags = $(library_cflags) -ftls-model=initial-exec
calls_ldflags = $(preload_ldflags) -Wl,--version-script=$(srcdir)/calls/preload/hooks.map

libstapwind_calls_la_SOURCES = \
	calls/preload/announce.c calls/preload/announce.h \
	calls/preload/events.h \
	calls/format.h \
	calls/preload/last_stack.c calls/preload/last_stack.h \
	calls/preload/nodes.c calls/preload/nodes.h \
	calls/preload/objects.c calls/preload/objects.h \
	calls/preload/robust.c \
	calls/preload/open_calls.c calls/preload/open_calls.h \
	calls/preload/sites.c calls/preload/sites.h \
	lib/process/sanitizer.c
libstapwind_calls_la_CPPFLAGS = $(calls_cppflags)
libstapwind_calls_la_CFLAGS = $(calls_cflags)
libstapwind_calls_la_LDFLAGS = $(calls_ldflags)
# A private copy of the library, since it also uses parts that are not exported.
libstapwind_calls_la_LIBADD = $(libstapwind_la_OBJECTS) $(LTTNG_UST_LIBS)
EXTRA_libstapwind_calls_la_DEPENDENCIES = $(libstapwind_la_OBJECTS) calls/preload/hooks.map

libstapwind_calls_fast_la_SOURCES = calls/preload/fast.c calls/preload/fast_events.h \
	lib/process/sanitizer.c
libstapwind_calls_fast_la_CPPFLAGS = $(calls_cppflags)
libstapwind_calls_fast_la_CFLAGS = $(calls_cflags)
libstapwind_calls_fast_la_LDFLAGS = $(calls_ldflags)
libstapwind_calls_fast_la_LIBADD = $(LTTNG_UST_LIBS)
endif
