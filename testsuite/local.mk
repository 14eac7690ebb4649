# SPDX-License-Identifier: MIT OR GPL-2.0-only
EXTRA_DIST += $(addprefix testsuite/,config guest harness host lib programs unit)
CLEANFILES += host.log host.sum guest.log guest.sum

SANITIZER_CFLAGS = -fsanitize=address,undefined -fno-sanitize-recover=all
check_LIBRARIES = testsuite/libsanitized.a
testsuite_libsanitized_a_SOURCES = $(libtranslator_a_SOURCES)
testsuite_libsanitized_a_CFLAGS = $(AM_CFLAGS) $(SANITIZER_CFLAGS)

run_suite = runtest --srcdir $(abs_top_srcdir)/testsuite $(RUNTESTFLAGS) \
	BUILD='$(abs_top_builddir)' BINDIR='$(bindir)' CC='$(CC)' CXX='$(CXX)' \
	SANITIZER_CFLAGS='$(SANITIZER_CFLAGS)' LIBS='$(ELFUTILS_LIBS) $(ZLIB_LIBS) $(DEMANGLE_LIBS)'

check-local: all $(check_LIBRARIES)
	DEJAGNU=/dev/null $(run_suite) --tool host

installcheck-local:
	DEJAGNU=/dev/null $(run_suite) --tool guest

clean-local:
	rm -rf scratch
