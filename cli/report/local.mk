# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	cli/report/call_tree.c cli/report/call_tree.h \
	cli/report/demangle.c cli/report/demangle.h \
	cli/report/flame_graph.c \
	cli/report/folded.c \
	cli/report/intern.c cli/report/intern.h \
	cli/report/jit_names.c cli/report/jit_names.h \
	cli/report/locate.c cli/report/locate.h \
	cli/report/locate_kernel.c \
	cli/report/pprof.c \
	cli/report/profile.c cli/report/profile.h \
	cli/report/range_index.c cli/report/range_index.h \
	cli/report/source_index.c cli/report/source_index.h \
	cli/report/symbolizer.c cli/report/symbolizer.h \
	cli/report/text.c cli/report/text.h \
	cli/report/writers.c cli/report/writers.h

stapwind_SOURCES += \
	cli/profile.c \
	cli/profile_input.c cli/profile_input.h \
	cli/profile_run.c cli/profile_run.h \
	cli/profile_units.c cli/profile_units.h

stapwind_SOURCES += \
	cli/core/command.c \
	cli/core/file.c cli/core/file.h \
	cli/core/layout.c cli/core/layout.h \
	cli/core/object.c cli/core/object.h \
	cli/core/print.c cli/core/print.h \
	cli/core/process.c cli/core/process.h \
	cli/core/link_map.c cli/core/link_map.h \
	cli/core/walk.c

# The assembler includes these, which dependency tracking does not see.
flame_graph_assets = cli/report/flame_graph.css cli/report/flame_graph.js
EXTRA_DIST += $(flame_graph_assets)
$(filter %flame_graph.$(OBJEXT),$(stapwind_OBJECTS) $(testsuite_stapwind_OBJECTS)): \
	$(flame_graph_assets)

# The whole command under sanitizers, for the tests that feed it damaged input. It takes its
# data from the source tree, so that they run before `make install`.
if !QUICK_CHECK
check_PROGRAMS = testsuite/stapwind
endif
testsuite_stapwind_SOURCES = $(stapwind_SOURCES)
testsuite_stapwind_CPPFLAGS = $(stapwind_CPPFLAGS) -USW_DATADIR -DSW_DATADIR='"$(abs_top_srcdir)"'
testsuite_stapwind_CFLAGS = $(AM_CFLAGS) $(SANITIZER_CFLAGS) -O1
testsuite_stapwind_LDADD = testsuite/libsanitized.a $(stapwind_LDADD)
check-local: $(check_PROGRAMS)
