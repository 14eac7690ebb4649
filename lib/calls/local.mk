# SPDX-License-Identifier: MIT OR GPL-2.0-only
EXTRA_DIST += lib/calls/hooks.map

if HAVE_LTTNG_UST
lib_LTLIBRARIES += libstapwind-calls.la libstapwind-calls-fast.la

# _LGPL_SOURCE lets LTTng inline its read-side lock, as it may in code of a compatible licence.
calls_cppflags = $(AM_CPPFLAGS) $(LTTNG_UST_CFLAGS) -D_LGPL_SOURCE
# The lock's state is then reached without a call too.
calls_cflags = $(library_cflags) -ftls-model=initial-exec
calls_ldflags = $(preload_ldflags) -Wl,--version-script=$(srcdir)/lib/calls/hooks.map

libstapwind_calls_la_SOURCES = \
	lib/calls/announce.c lib/calls/announce.h \
	lib/calls/events.h \
	lib/calls/format.h \
	lib/calls/memo.c lib/calls/memo.h \
	lib/calls/nodes.c lib/calls/nodes.h \
	lib/calls/objects.c lib/calls/objects.h \
	lib/calls/robust.c \
	lib/calls/shadow.c lib/calls/shadow.h \
	lib/calls/sites.c lib/calls/sites.h
libstapwind_calls_la_CPPFLAGS = $(calls_cppflags)
libstapwind_calls_la_CFLAGS = $(calls_cflags)
libstapwind_calls_la_LDFLAGS = $(calls_ldflags)
# A private copy of the library, since it also uses parts that are not exported.
libstapwind_calls_la_LIBADD = $(libstapwind_la_OBJECTS) $(LTTNG_UST_LIBS)
EXTRA_libstapwind_calls_la_DEPENDENCIES = $(libstapwind_la_OBJECTS) lib/calls/hooks.map

libstapwind_calls_fast_la_SOURCES = lib/calls/fast.c lib/calls/fast_events.h
libstapwind_calls_fast_la_CPPFLAGS = $(calls_cppflags)
libstapwind_calls_fast_la_CFLAGS = $(calls_cflags)
libstapwind_calls_fast_la_LDFLAGS = $(calls_ldflags)
libstapwind_calls_fast_la_LIBADD = $(LTTNG_UST_LIBS)
endif
