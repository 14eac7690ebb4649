# SPDX-License-Identifier: MIT OR GPL-2.0-only
# The kernel runtime is installed as source: stap compiles it into each script's module.
nobase_dist_pkgdata_DATA += $(core_sources) $(addprefix formats/,cursor.h ehabi.c ehabi.h orc.c orc.h) \
	runtime/build_id.c \
	runtime/cpu/arm/arm.c \
	runtime/cpu/arm/common.c \
	runtime/cpu/arm/common.h \
	runtime/cpu/arm/registers.h \
	runtime/cpu/arm64/arm64.c \
	runtime/cpu/arm64/registers.h \
	runtime/cpu/x86/frame_pointer.c \
	runtime/cpu/x86/i386.c \
	runtime/cpu/x86/registers.h \
	runtime/cpu/x86/stacks.c \
	runtime/cpu/x86/x86_64.c \
	runtime/drain.c \
	runtime/embedded.h \
	runtime/format.c \
	runtime/hook.mk \
	runtime/id_export.c \
	runtime/id_print.c \
	runtime/ids.c \
	runtime/kernel/call.h \
	runtime/kernel/code.c \
	runtime/kernel/module_identity.h \
	runtime/kernel/modules.c \
	runtime/kernel/return_hooks.c \
	runtime/kernel/stacks.c \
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
	runtime/overrides/stapwind_core.c \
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
	runtime/user/files.c \
	runtime/user/mappings.c \
	runtime/user/page_cache.c \
	runtime/user/path.c \
	runtime/user/return_hooks.c \
	runtime/user/vma.c \
	runtime/user/walk.c \
	runtime/walker.h \
	runtime/warnings.c \
	tapsets/linux/stapwind-depth.stp \
	tapsets/linux/stapwind-ids.stp \
	tapsets/linux/stapwind-profile.stp \
	tapsets/linux/stapwind-status.stp

examplesdir = $(docdir)/examples
dist_examples_DATA = $(addprefix examples/,call-trace.stp cpu-profile.stp leaks.stp off-cpu.stp who-calls.stp)

x86_only = $(addprefix runtime/unwind/,cpu/x86/% guess/guess.c)
arm_only = $(addprefix runtime/unwind/,cpu/aarch64/% cpu/arm/% guess/linked%)
include_core = printf '\043include "../../%s"\n' $(filter-out $(1),$(filter %.c,$(core_sources)))

# The hook learns where the command is, and stapwind_core.c which files to compile.
installed_runtime = $(DESTDIR)$(pkgdatadir)/runtime
install_steps += install-runtime-lists
install-runtime-lists:
	$(MKDIR_P) '$(installed_runtime)/overrides'
	echo 'stapwind_command := $(bindir)/stapwind' >'$(installed_runtime)/paths.mk'
	$(call include_core,$(arm_only)) formats/orc.c >'$(installed_runtime)/overrides/stapwind_x86_files.h'
	$(call include_core,$(x86_only)) formats/ehabi.c >'$(installed_runtime)/overrides/stapwind_arm_files.h'

uninstall_steps += uninstall-runtime-lists
uninstall-runtime-lists:
	rm -f '$(installed_runtime)/paths.mk' '$(installed_runtime)/overrides'/stapwind_*_files.h
