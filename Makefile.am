# SPDX-License-Identifier: MIT OR GPL-2.0-only
# One non-recursive build. Each folder's local.mk adds to the variables that start here.
ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE $(ELFUTILS_CFLAGS) $(ZLIB_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-quick-check

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev LICENSE .ci .clang-format .clang-tidy doc bench packages packaging
dist_man_MANS =
nobase_dist_pkgdata_DATA =

# The freestanding sources; libstapwind compiles its own copy.
core_sources =
formats_sources =
# Those that need libc and elfutils.
translator_sources =

noinst_LIBRARIES = libtranslator.a
libtranslator_a_SOURCES = $(core_sources) $(formats_sources) $(translator_sources)

include runtime/unwind/local.mk
include runtime/local.mk
include formats/local.mk
include formats/sframe.mk
include translator/local.mk
include cli/local.mk
include cli/tables.mk
include cli/report/local.mk
include lib/local.mk
include lib/calls/local.mk
include cli/calls/local.mk
include doc/local.mk
include testsuite/local.mk
