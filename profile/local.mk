# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	profile/call_tree.c profile/call_tree.h \
	profile/merge.c profile/merge.h \
	profile/pprof.h \
	profile/profile.c profile/profile.h \
	profile/readers/folded.c \
	profile/readers/pprof.c \
	profile/readers/readers.c profile/readers/readers.h \
	profile/sources/account.c profile/sources/account.h \
	profile/sources/command.c profile/sources/command.h \
	profile/sources/jit.c profile/sources/jit.h \
	profile/sources/perf/attributes.c profile/sources/perf/attributes.h \
	profile/sources/perf/consumer.c profile/sources/perf/consumer.h \
	profile/sources/perf/data.c profile/sources/perf/data.h \
	profile/sources/perf/data_header.c profile/sources/perf/data_header.h \
	profile/sources/perf/events.c profile/sources/perf/events.h \
	profile/sources/perf/interpreter.c profile/sources/perf/interpreter.h \
	profile/sources/perf/kernel.c profile/sources/perf/kernel.h \
	profile/sources/perf/order.c profile/sources/perf/order.h \
	profile/sources/perf/record.c profile/sources/perf/record.h \
	profile/sources/perf/run.c profile/sources/perf/run.h \
	profile/sources/perf/walker.c profile/sources/perf/walker.h \
	profile/sources/recording.c profile/sources/recording.h \
	profile/sources/request.c profile/sources/request.h \
	profile/sources/sleepers.c profile/sources/sleepers.h \
	profile/sources/stap/input.c profile/sources/stap/input.h \
	profile/sources/stap/module.c profile/sources/stap/module.h \
	profile/sources/stap/run.c profile/sources/stap/run.h \
	profile/sources/tasks.c profile/sources/tasks.h \
	profile/sources/units.c profile/sources/units.h \
	profile/stack_tree.c profile/stack_tree.h \
	profile/writers/flame_graph.c profile/writers/flame_graph.h \
	profile/writers/folded.c \
	profile/writers/page.c \
	profile/writers/pprof.c \
	profile/writers/tables.c profile/writers/tables.h \
	profile/writers/writers.c profile/writers/writers.h

nobase_dist_pkgdata_DATA += profile/sources/stap/profile.stp

# The assembler includes these, which dependency tracking does not see.
page_assets = $(addprefix profile/writers/page/,style.css body.html model.js search.js graph.js table.js page.js)
EXTRA_DIST += $(page_assets)
$(filter %-page.$(OBJEXT),$(stapwind_OBJECTS) $(testsuite_stapwind_OBJECTS)): $(page_assets)
