# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	cli/report/call_tree.c cli/report/call_tree.h \
	cli/report/debug_search.c cli/report/debug_search.h \
	cli/report/demangle.c cli/report/demangle.h \
	cli/report/flame_graph.c \
	cli/report/folded.c \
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

# The assembler includes these, which dependency tracking does not see.
flame_graph_assets = cli/report/flame_graph.css cli/report/flame_graph.js
EXTRA_DIST += $(flame_graph_assets)
$(filter %flame_graph.$(OBJEXT),$(stapwind_OBJECTS) $(testsuite_stapwind_OBJECTS)): \
	$(flame_graph_assets)
