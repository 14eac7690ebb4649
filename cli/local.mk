# SPDX-License-Identifier: MIT OR GPL-2.0-only
bin_PROGRAMS = stapwind
stapwind_SOURCES = cli/main.c cli/command.c cli/command.h
stapwind_CPPFLAGS = $(AM_CPPFLAGS) -DSW_BINDIR='"$(bindir)"' -DSW_DATADIR='"$(pkgdatadir)"' \
	-DSW_LIBDIR='"$(libdir)"' -DSW_PKGLIBDIR='"$(pkglibdir)"'
stapwind_LDADD = libtranslator.a $(ELFUTILS_LIBS) $(ZLIB_LIBS) $(DEMANGLE_LIBS)
