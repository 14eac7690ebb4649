# SPDX-License-Identifier: MIT OR GPL-2.0-only
if HAVE_LTTNG_UST
if HAVE_LTTNG_CTL
stapwind_SOURCES += \
	calls/record/daemon.c calls/record/daemon.h \
	calls/record/record.c calls/record/record.h \
	calls/record/session.c calls/record/session.h
stapwind_CPPFLAGS += $(LTTNG_CTL_CFLAGS)
stapwind_LDADD += $(LTTNG_CTL_LIBS)
endif
endif

if HAVE_BABELTRACE
stapwind_SOURCES += \
	calls/report/ctf.c calls/report/ctf.h \
	calls/report/ctf_files.c calls/report/ctf_files.h \
	calls/report/ctf_graph.c calls/report/ctf_graph.h \
	calls/report/early_end.c calls/report/early_end.h \
	calls/report/names.c calls/report/names.h \
	calls/report/nest.h \
	calls/report/nest_by_id.c \
	calls/report/nest_by_pairs.c \
	calls/report/report.c calls/report/report.h \
	calls/report/stacks.c calls/report/stacks.h \
	calls/report/threads.c calls/report/threads.h \
	calls/report/views/filter.c \
	calls/report/views/json.c \
	calls/report/views/profile.c \
	calls/report/views/table.c \
	calls/report/views/text.c \
	calls/report/views/views.h
stapwind_CPPFLAGS += $(BABELTRACE_CFLAGS)
stapwind_LDADD += $(BABELTRACE_LIBS)
endif
