# SPDX-License-Identifier: MIT OR GPL-2.0-only
# One non-recursive build. Each folder's local.mk adds to the variables that start here.
ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE $(ELFUTILS_CFLAGS) $(COMPRESSION_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr
AM_DISTCHECK_CONFIGURE_FLAGS = --enable-quick-check

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = dev LICENSE .ci .clang-format .clang-tidy doc bench packaging
dist_man_MANS =
install_steps =
uninstall_steps =

# The freestanding sources; libstapwind compiles its own copy.
core_sources =
formats_sources =
# Those that need libc and elfutils.
translator_sources =

include runtime/unwind/local.mk
include formats/local.mk
include lib/local.mk
include calls/preload/local.mk

if COMMAND
nobase_dist_pkgdata_DATA =
noinst_LIBRARIES = libtranslator.a
libtranslator_a_SOURCES = $(core_sources) $(formats_sources) $(translator_sources)

include runtime/local.mk
include cli/local.mk
include util/local.mk
include languages/local.mk
include objfile/local.mk
include translator/local.mk
include snapshot/local.mk
include profile/local.mk
include calls/local.mk
include doc/local.mk
include testsuite/local.mk
else
check-local installcheck-local:
	@echo 'The tests need the command: configure without --disable-command.' >&2; exit 1
endif

.PHONY: $(install_steps) $(uninstall_steps) install-mark
install-data-local: $(install_steps)
uninstall-local: $(uninstall_steps)
