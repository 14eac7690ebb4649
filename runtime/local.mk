# SPDX-License-Identifier: MIT OR GPL-2.0-only
# The kernel runtime is installed as source: stap compiles it into each script's module.
nobase_dist_pkgdata_DATA += $(core_sources) formats/orc.c formats/orc.h \
	runtime/embedded.h \
	runtime/format.c \
	runtime/hook.mk \
	runtime/id_export.c \
	runtime/id_print.c \
	runtime/ids.c \
	runtime/kernel/module_identity.h \
	runtime/kernel/modules.c \
	runtime/kernel/registers.h \
	runtime/kernel/return_hooks.c \
	runtime/kernel/rules.c \
	runtime/kernel/unexported.c \
	runtime/kernel/walk.c \
	runtime/late/channel.c \
	runtime/late/helper.c \
	runtime/late/hold.c \
	runtime/late/protocol.h \
	runtime/late/queue.c \
	runtime/late/tracepoints.h \
	runtime/objects.c \
	runtime/overrides/kretprobe_entry.h \
	runtime/overrides/linux/kprobes.c \
	runtime/overrides/linux/uprobes-inode.c \
	runtime/overrides/runtime.h \
	runtime/overrides/stack.c \
	runtime/overrides/stp_utrace.c \
	runtime/overrides/sym.c \
	runtime/overrides/unwind.c \
	runtime/overrides/vsprintf.c \
	runtime/peek.h \
	runtime/places.c \
	runtime/script_api.c \
	runtime/session.c \
	runtime/settings.h \
	runtime/stacks.c \
	runtime/stock_api.c \
	runtime/user/build_id.c \
	runtime/user/files.c \
	runtime/user/mappings.c \
	runtime/user/page_cache.c \
	runtime/user/path.c \
	runtime/user/return_hooks.c \
	runtime/user/vma.c \
	runtime/user/walk.c \
	runtime/walker.h \
	runtime/warnings.c \
	scripts/profile.stp \
	tapsets/linux/stapwind-depth.stp \
	tapsets/linux/stapwind-ids.stp \
	tapsets/linux/stapwind-profile.stp \
	tapsets/linux/stapwind-status.stp

examplesdir = $(docdir)/examples
dist_examples_DATA = $(addprefix examples/,call-trace.stp cpu-profile.stp leaks.stp off-cpu.stp who-calls.stp)

# The hook learns where the command is, and the pass which freestanding files to compile.
installed_runtime = $(DESTDIR)$(pkgdatadir)/runtime
install-data-local:
	$(MKDIR_P) '$(installed_runtime)/overrides'
	echo 'stapwind_command := $(bindir)/stapwind' >'$(installed_runtime)/paths.mk'
	printf '#include "../../%s"\n' $(filter %.c,$(core_sources)) formats/orc.c runtime/embedded.h \
		>'$(installed_runtime)/overrides/stapwind_core.c'

uninstall-local:
	rm -f '$(installed_runtime)/paths.mk' '$(installed_runtime)/overrides/stapwind_core.c'
