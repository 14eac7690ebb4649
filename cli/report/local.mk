# SPDX-License-Identifier: MIT OR GPL-2.0-only
stapwind_SOURCES += \
	cli/report/demangle.c cli/report/demangle.h \
	cli/report/intern.c cli/report/intern.h \
	cli/report/jit_names.c cli/report/jit_names.h \
	cli/report/locate.c cli/report/locate.h cli/report/locate_kernel.c \
	cli/report/memory.c cli/report/memory.h \
	cli/report/range_index.c cli/report/range_index.h \
	cli/report/source_index.c cli/report/source_index.h \
	cli/report/symbolizer.c cli/report/symbolizer.h

# The whole command under sanitizers, for the tests that feed it damaged input.
check_PROGRAMS = testsuite/stapwind
testsuite_stapwind_SOURCES = $(stapwind_SOURCES)
testsuite_stapwind_CPPFLAGS = $(stapwind_CPPFLAGS)
testsuite_stapwind_CFLAGS = $(AM_CFLAGS) $(SANITIZER_CFLAGS) -O1
testsuite_stapwind_LDADD = testsuite/libsanitized.a $(stapwind_LDADD)
check-local: $(check_PROGRAMS)
