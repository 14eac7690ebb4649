# SPDX-License-Identifier: MIT OR GPL-2.0-only
bin_PROGRAMS = stapwind
stapwind_SOURCES = \
	cli/main.c \
	cli/command.c \
	cli/command.h \
	cli/conflicts.c \
	cli/conflicts.h \
	cli/doctor.c \
	cli/enable.c \
	cli/installation.c \
	cli/installation.h \
	cli/kernel_support.c \
	cli/kernel_support.h \
	cli/rc_file.c \
	cli/rc_file.h \
	cli/stap.c \
	cli/stap_options.c \
	cli/stap_options.h \
	cli/helper/cache.c \
	cli/helper/cache.h \
	cli/helper/helper.c \
	cli/helper/parser.c \
	cli/helper/parser.h \
	cli/pass/embed.c \
	cli/pass/embed.h \
	cli/pass/needs.c \
	cli/pass/needs.h \
	cli/pass/pass.c \
	cli/pass/stap_process.c \
	cli/pass/stap_process.h \
	cli/pass/stap_symbols.c \
	cli/pass/stap_symbols.h
stapwind_CPPFLAGS = $(AM_CPPFLAGS) -DSW_BINDIR='"$(bindir)"' -DSW_DATADIR='"$(pkgdatadir)"' \
	-DSW_LIBDIR='"$(libdir)"' -DSW_PKGLIBDIR='"$(pkglibdir)"'
stapwind_LDADD = libtranslator.a $(ELFUTILS_LIBS) $(ZLIB_LIBS) $(DEMANGLE_LIBS)

nobase_dist_pkgdata_DATA += scripts/ask-hook

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = cli/completion/stapwind

# The mark that cli/installation.c explains. It comes last, when all that it stands for is there.
marks = $(DESTDIR)$(pkgdatadir)/installed
.PHONY: install-mark uninstall-mark
install-data-hook: install-mark
install-mark: stapwind$(EXEEXT) uninstall-mark
	case '$(pkgdatadir)' in '$(abs_top_builddir)'/prefix/*) exit 0 ;; esac; \
	id=$$(cat $< $(addprefix $(srcdir)/,$(nobase_dist_pkgdata_DATA)) | sha256sum | cut -c 1-16) && \
	$(MKDIR_P) '$(marks)' && echo $(VERSION) >'$(marks)'/id=$$id

uninstall-local: uninstall-mark
uninstall-mark:
	rm -f '$(marks)'/id=*
