# SPDX-License-Identifier: MIT OR GPL-2.0-only
include_HEADERS = lib/stapwind.h
# In this order: installing relinks the preloads against the installed library.
lib_LTLIBRARIES = libstapwind.la libstapwind-backtrace.la libstapwind-catch.la

# Calls into libc must not be bound lazily, even from the static library: that takes too much stack.
# The entry points are assembly that calls static functions, which link-time optimization renames.
library_cflags = $(AM_CFLAGS) -pthread -fPIC -fvisibility=hidden -fno-plt -fno-lto \
	-fasynchronous-unwind-tables -ffunction-sections -fno-tree-vectorize $(frugal_cflags)
# On i386, inlining makes frames so large that a walk needs more than 2 KiB of stack.
frugal_cflags = $(if $(filter i%86,$(host_cpu)),-fno-inline)
# Signal handlers and thread destructors may point into the library, so it is never unloaded.
# On ARM, unwind tables alone would make it depend on libgcc_s.
library_ldflags = -Wl,-z,now,-z,defs,-z,nodelete,--gc-sections,--as-needed -Wc,-static-libgcc

libstapwind_la_SOURCES = $(core_sources) $(formats_sources) \
	lib/cpu/aarch64/native.h \
	lib/cpu/arm/native.h \
	lib/cpu/i386/native.h \
	lib/cpu/native.h \
	lib/cpu/x86_64/native.h \
	lib/cpu/x86_common.h \
	lib/crash/catch.c \
	lib/crash/crash.h \
	lib/crash/deliver.c lib/crash/deliver.h \
	lib/crash/report.c lib/crash/report.h \
	lib/process/coroutine.c lib/process/coroutine.h \
	lib/process/image.c lib/process/image.h \
	lib/process/jit.c lib/process/jit.h \
	lib/process/keys.c lib/process/keys.h \
	lib/process/loader.c \
	lib/process/memory.c lib/process/memory.h \
	lib/process/objects.c lib/process/objects.h \
	lib/process/path.c lib/process/path.h \
	lib/process/registry.c lib/process/registry.h \
	lib/process/stack_pages.c lib/process/stack_pages.h \
	lib/process/stacks.c lib/process/stacks.h \
	lib/walk/backtrace.c lib/walk/backtrace.h \
	lib/walk/cached.c lib/walk/cached.h \
	lib/walk/general.c lib/walk/general.h \
	lib/walk/hot_loop.h \
	lib/walk/id.c \
	lib/walk/last_stack.c lib/walk/last_stack.h \
	lib/walk/rules.c lib/walk/rules.h \
	lib/walk/scratch.h \
	lib/walk/state.h \
	lib/walk/values.c lib/walk/values.h
libstapwind_la_CPPFLAGS = $(AM_CPPFLAGS) -DSW_BINDIR='"$(bindir)"'
libstapwind_la_CFLAGS = $(library_cflags)
libstapwind_la_LDFLAGS = $(library_ldflags) -version-info 0:0:0 \
	-Wl,--version-script=$(srcdir)/lib/stapwind.map
EXTRA_libstapwind_la_DEPENDENCIES = lib/stapwind.map

preload_ldflags = $(library_ldflags) -avoid-version -shared

libstapwind_backtrace_la_SOURCES = lib/walk/preload.c lib/process/sanitizer.c
libstapwind_backtrace_la_CFLAGS = $(library_cflags)
libstapwind_backtrace_la_LDFLAGS = $(preload_ldflags)
libstapwind_backtrace_la_LIBADD = libstapwind.la

libstapwind_catch_la_SOURCES = lib/crash/preload.c lib/process/sanitizer.c
libstapwind_catch_la_CFLAGS = $(library_cflags)
libstapwind_catch_la_LDFLAGS = $(preload_ldflags)
libstapwind_catch_la_LIBADD = libstapwind.la -ldl

nodist_pkgconfig_DATA = stapwind.pc
stapwind.pc: lib/stapwind.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@prefix[@]|$(prefix)|' -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' -e 's|@VERSION[@]|$(VERSION)|' $< >$@

dist_man_MANS += $(addprefix doc/man/,stapwind.3 stapwind_backtrace.3 stapwind_backtrace_id.3 \
	stapwind_catch.3 stapwind_register_code.3 stapwind_register_stack.3 stapwind_walk.3)

# FUNCTION:PAGE, for the functions that share a page.
man_aliases = backtrace_unchecked:backtrace catch_thread:catch id_frames:backtrace_id \
	id_reserve:backtrace_id method_text:walk stop_text:walk unregister_code:register_code \
	unregister_stack:register_stack
man_alias_path = "$(DESTDIR)$(mandir)/man3/stapwind_$${alias%:*}.3"

install_steps += install-man-aliases
install-man-aliases:
	$(MKDIR_P) "$(DESTDIR)$(mandir)/man3"
	for alias in $(man_aliases); do \
		ln -sf "stapwind_$${alias#*:}.3" $(man_alias_path) || exit; \
	done

uninstall_steps += uninstall-man-aliases
uninstall-man-aliases:
	for alias in $(man_aliases); do rm -f $(man_alias_path); done

CLEANFILES += stapwind.pc
EXTRA_DIST += lib/stapwind.map lib/stapwind.pc.in
