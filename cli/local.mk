# SPDX-License-Identifier: MIT OR GPL-2.0-only
bin_PROGRAMS = stapwind
# `stapwind --help` lists the commands in the order of their files.
stapwind_SOURCES = \
	cli/main.c \
	cli/command.c \
	cli/command.h \
	cli/conflicts.c \
	cli/conflicts.h \
	cli/doctor.c \
	cli/enable.c \
	cli/find_program.c \
	cli/find_program.h \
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

stapwind_SOURCES += cli/tables.c cli/tables_options.c cli/tables_options.h
stapwind_SOURCES += cli/dump.c cli/dump_rows.c cli/dump_rows.h
stapwind_SOURCES += cli/check.c cli/check_frame.c cli/check_frame.h
stapwind_SOURCES += cli/check_oracle.c cli/check_oracle.h

stapwind_SOURCES += \
	cli/profile.c \
	cli/profile_input.c cli/profile_input.h \
	cli/profile_run.c cli/profile_run.h \
	cli/profile_units.c cli/profile_units.h

stapwind_SOURCES += \
	cli/core/command.c \
	cli/core/file.c cli/core/file.h \
	cli/core/layout.c cli/core/layout.h \
	cli/core/object.c cli/core/object.h \
	cli/core/print.c cli/core/print.h \
	cli/core/process.c cli/core/process.h \
	cli/core/link_map.c cli/core/link_map.h \
	cli/core/walk.c

stapwind_SOURCES += cli/catch.c cli/catch_names.c

stapwind_CPPFLAGS = $(AM_CPPFLAGS) -DSW_BINDIR='"$(bindir)"' -DSW_DATADIR='"$(pkgdatadir)"' \
	-DSW_LIBDIR='"$(libdir)"'
stapwind_LDADD = libtranslator.a $(ELFUTILS_LIBS) $(ZLIB_LIBS) $(DEMANGLE_LIBS)

nobase_dist_pkgdata_DATA += scripts/ask-hook

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = cli/completion/stapwind

# The mark that cli/installation.c explains. It comes last, when all that it stands for is there.
marks = $(DESTDIR)$(pkgdatadir)/installed
install-data-hook: install-mark
install-mark: stapwind$(EXEEXT) uninstall-mark
	case '$(pkgdatadir)' in '$(abs_top_builddir)'/prefix/*) exit 0 ;; esac; \
	id=$$(cat $< $(addprefix $(srcdir)/,$(nobase_dist_pkgdata_DATA)) | sha256sum | cut -c 1-16) && \
	$(MKDIR_P) '$(marks)' && echo $(VERSION) >'$(marks)'/id=$$id

uninstall_steps += uninstall-mark
uninstall-mark:
	rm -f '$(marks)'/id=*
