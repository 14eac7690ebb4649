# SPDX-License-Identifier: MIT OR GPL-2.0-only
EXTRA_DIST += $(patsubst $(srcdir)/%/,%,$(filter %/,$(wildcard $(srcdir)/testsuite/*/)))
CLEANFILES += host.log host.sum guest.log guest.sum

SANITIZER_CFLAGS = -fsanitize=address,undefined -fno-sanitize-recover=all
if !QUICK_CHECK
check_LIBRARIES = testsuite/libsanitized.a
endif
testsuite_libsanitized_a_SOURCES = $(libtranslator_a_SOURCES)
testsuite_libsanitized_a_CFLAGS = $(AM_CFLAGS) $(SANITIZER_CFLAGS)

# The whole command under sanitizers, for the tests that feed it damaged input. It takes its
# data from the source tree, so that they run before `make install`.
if !QUICK_CHECK
check_PROGRAMS = testsuite/stapwind
endif
testsuite_stapwind_SOURCES = $(stapwind_SOURCES)
testsuite_stapwind_CPPFLAGS = $(stapwind_CPPFLAGS) -USW_DATADIR -DSW_DATADIR='"$(abs_top_srcdir)"'
testsuite_stapwind_CFLAGS = $(AM_CFLAGS) $(SANITIZER_CFLAGS) -O1
testsuite_stapwind_LDADD = testsuite/libsanitized.a $(stapwind_LDADD)
testsuite_stapwind_LDFLAGS = $(stapwind_LDFLAGS)

run_suite = runtest --srcdir $(abs_top_srcdir)/testsuite $(RUNTESTFLAGS) \
	BUILD='$(abs_top_builddir)' BINDIR='$(bindir)' CC='$(CC)' CXX='$(CXX)' \
	SANITIZER_CFLAGS='$(SANITIZER_CFLAGS)' LIBS='$(ELFUTILS_LIBS) $(COMPRESSION_LIBS) $(DEMANGLE_LIBS)'

if QUICK_CHECK
check-local: all
	@echo 'A quick check: most of the host suite is left out.'
	DEJAGNU=/dev/null $(run_suite) --tool host help.exp setup.exp

installcheck-local:
	@echo 'A quick check of the installed files: the guest suite is left out.'
	DEJAGNU=/dev/null $(run_suite) --tool host enable.exp installed.exp
else
check-local: all $(check_LIBRARIES) $(check_PROGRAMS)
	DEJAGNU=/dev/null $(run_suite) --tool host

installcheck-local:
	DEJAGNU=/dev/null $(run_suite) --tool guest
endif

clean-local:
	rm -rf scratch
