# SPDX-License-Identifier: MIT OR GPL-2.0-only
EXTRA_DIST += $(patsubst $(srcdir)/%/,%,$(filter %/,$(wildcard $(srcdir)/testsuite/*/)))
CLEANFILES += host.log host.sum guest.log guest.sum

SANITIZER_CFLAGS = -fsanitize=address,undefined -fno-sanitize-recover=all
if !QUICK_CHECK
check_LIBRARIES = testsuite/libsanitized.a
endif
testsuite_libsanitized_a_SOURCES = $(libtranslator_a_SOURCES)
testsuite_libsanitized_a_CFLAGS = $(AM_CFLAGS) $(SANITIZER_CFLAGS)

run_suite = runtest --srcdir $(abs_top_srcdir)/testsuite $(RUNTESTFLAGS) \
	BUILD='$(abs_top_builddir)' BINDIR='$(bindir)' CC='$(CC)' CXX='$(CXX)' \
	SANITIZER_CFLAGS='$(SANITIZER_CFLAGS)' LIBS='$(ELFUTILS_LIBS) $(ZLIB_LIBS) $(DEMANGLE_LIBS)'

if QUICK_CHECK
check-local: all
	@echo 'A quick check: most of the host suite is left out.'
	DEJAGNU=/dev/null $(run_suite) --tool host help.exp setup.exp

installcheck-local:
	@echo 'A quick check of the installed files: the guest suite is left out.'
	DEJAGNU=/dev/null $(run_suite) --tool host enable.exp installed.exp
else
check-local: all $(check_LIBRARIES)
	DEJAGNU=/dev/null $(run_suite) --tool host

installcheck-local:
	DEJAGNU=/dev/null $(run_suite) --tool guest
endif

clean-local:
	rm -rf scratch
