# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	profile/call_tree.c profile/call_tree.h \
	profile/profile.c profile/profile.h \
	profile/sources/stap/input.c profile/sources/stap/input.h \
	profile/sources/stap/run.c profile/sources/stap/run.h \
	profile/sources/stap/units.c profile/sources/stap/units.h \
	profile/stack_tree.c profile/stack_tree.h \
	profile/writers/flame_graph.c \
	profile/writers/folded.c \
	profile/writers/pprof.c \
	profile/writers/writers.c profile/writers/writers.h

nobase_dist_pkgdata_DATA += profile/sources/stap/profile.stp

# The assembler includes these, which dependency tracking does not see.
flame_graph_assets = profile/writers/flame_graph.css profile/writers/flame_graph.js
EXTRA_DIST += $(flame_graph_assets)
$(filter %flame_graph.$(OBJEXT),$(stapwind_OBJECTS) $(testsuite_stapwind_OBJECTS)): \
	$(flame_graph_assets)
