# SPDX-License-Identifier: MIT OR GPL-2.0-only
bin_PROGRAMS = stapwind
# `stapwind --help` lists the commands in the order of their files.
stapwind_SOURCES = \
	cli/main.c \
	cli/command.c cli/command.h \
	cli/hints.c cli/hints.h \
	cli/outputs.c cli/outputs.h \
	cli/preload.c cli/preload.h \
	cli/doctor.c \
	cli/enable.c \
	cli/stap.c \
	cli/helper.c \
	cli/pass.c \
	cli/tables.c cli/tables_options.c cli/tables_options.h \
	cli/dump.c \
	cli/check.c \
	cli/profile.c \
	cli/report.c \
	cli/stack.c \
	cli/core.c \
	cli/catch.c cli/catch_names.c \
	cli/calls.c cli/calls.h
if HAVE_LTTNG_UST
if HAVE_LTTNG_CTL
stapwind_SOURCES += cli/calls_record.c
endif
endif
if HAVE_BABELTRACE
stapwind_SOURCES += cli/calls_report.c
endif

stapwind_SOURCES += \
	cli/catch/draft.c cli/catch/draft.h \
	cli/catch/hang.c cli/catch/hang.h \
	cli/catch/interpreted.c cli/catch/interpreted.h \
	cli/catch/log.c cli/catch/log.h \
	cli/catch/watcher.c cli/catch/watcher.h \
	cli/setup/conflicts.c cli/setup/conflicts.h \
	cli/setup/distribution.c cli/setup/distribution.h \
	cli/setup/installation.c cli/setup/installation.h \
	cli/setup/kernel_support.c cli/setup/kernel_support.h \
	cli/setup/module_aliases.c cli/setup/module_aliases.h \
	cli/setup/module_support.c cli/setup/module_support.h \
	cli/setup/rc_file.c cli/setup/rc_file.h \
	translator/inspect/check.c translator/inspect/check.h \
	translator/inspect/dump.c translator/inspect/dump.h \
	translator/late/serve.c translator/late/serve.h \
	translator/pass/pass.c translator/pass/pass.h

stapwind_CPPFLAGS = $(AM_CPPFLAGS) -DSW_BINDIR='"$(bindir)"' -DSW_DATADIR='"$(pkgdatadir)"' \
	-DSW_LIBDIR='"$(libdir)"'
stapwind_LDADD = libtranslator.a $(ELFUTILS_LIBS) $(COMPRESSION_LIBS) $(DEMANGLE_LIBS)
stapwind_LDFLAGS = $(AM_LDFLAGS) -pthread

nobase_dist_pkgdata_DATA += cli/setup/ask-hook

completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = cli/completion/stapwind

# The mark that cli/setup/installation.c explains. It comes last, when all that it stands for is there.
marks = $(DESTDIR)$(pkgdatadir)/installed
install-data-hook: install-mark
install-mark: stapwind$(EXEEXT) uninstall-mark
	case '$(pkgdatadir)' in '$(abs_top_builddir)'/prefix/*) exit 0 ;; esac; \
	id=$$(cat $< $(addprefix $(srcdir)/,$(nobase_dist_pkgdata_DATA)) | sha256sum | cut -c 1-16) && \
	$(MKDIR_P) '$(marks)' && echo $(VERSION) >'$(marks)'/id=$$id

uninstall_steps += uninstall-mark
uninstall-mark:
	rm -f '$(marks)'/id=*
