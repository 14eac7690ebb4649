# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += cli/calls/command.c cli/calls/command.h

if HAVE_LTTNG_UST
stapwind_SOURCES += cli/calls/record.c cli/calls/session.c cli/calls/session.h
endif

if HAVE_BABELTRACE
stapwind_SOURCES += \
	cli/calls/ctf.c cli/calls/ctf.h \
	cli/calls/ctf_files.c cli/calls/ctf_files.h \
	cli/calls/ctf_graph.c cli/calls/ctf_graph.h \
	cli/calls/early_end.c cli/calls/early_end.h \
	cli/calls/names.c cli/calls/names.h \
	cli/calls/nest.h cli/calls/nest_by_id.c cli/calls/nest_by_pairs.c \
	cli/calls/report.c \
	cli/calls/stacks.c cli/calls/stacks.h \
	cli/calls/threads.c cli/calls/threads.h \
	cli/calls/view_json.c cli/calls/view_profile.c cli/calls/view_table.c \
	cli/calls/view_text.c cli/calls/views.h
stapwind_CPPFLAGS += $(BABELTRACE_CFLAGS)
stapwind_LDADD += $(BABELTRACE_LIBS)
endif
