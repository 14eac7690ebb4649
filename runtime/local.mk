# SPDX-License-Identifier: MIT OR GPL-2.0-only
# The kernel runtime is installed as source, to be compiled for each kernel.
nobase_dist_pkgdata_DATA += $(core_sources) $(addprefix formats/,cursor.h ehabi.c ehabi.h orc.c orc.h) \
	runtime/api.h \
	runtime/build_id.c \
	runtime/build_id.h \
	runtime/caches.h \
	runtime/compat/build \
	runtime/compat/context_names.h \
	runtime/compat/features.c \
	runtime/compat/features.mk \
	runtime/compat/files.h \
	runtime/compat/memory.h \
	runtime/compat/modules.h \
	runtime/compat/orc.h \
	runtime/compat/return_hooks.h \
	runtime/compat/symbols.h \
	runtime/compat/systemtap/dead_tasks.h \
	runtime/compat/systemtap/kretprobe_entry.h \
	runtime/compat/systemtap/linux/kprobes.c \
	runtime/compat/systemtap/linux/uprobes-inode.c \
	runtime/compat/systemtap/relay_lock.h \
	runtime/compat/systemtap/runtime.h \
	runtime/compat/systemtap/stp_utrace.c \
	runtime/compat/systemtap/transport/transport.c \
	runtime/compat/systemtap/vsprintf.c \
	runtime/compat/timers.h \
	runtime/compat/tracequery.mk \
	runtime/compat/uprobe_trampolines.c \
	runtime/compat/uprobe_trampolines.h \
	runtime/compat/vma_tree.h \
	runtime/compile-once \
	runtime/core.c \
	runtime/cpu/arm/common.c \
	runtime/cpu/arm/common.h \
	runtime/cpu/arm/registers.h \
	runtime/cpu/arm/rules.c \
	runtime/cpu/arm64/registers.h \
	runtime/cpu/arm64/rules.c \
	runtime/cpu/kernel.h \
	runtime/cpu/registers.h \
	runtime/cpu/x86/frame_pointer.c \
	runtime/cpu/x86/ftrace_entry.c \
	runtime/cpu/x86/registers.h \
	runtime/cpu/x86/rules_by_fp.c \
	runtime/cpu/x86/rules_by_orc.c \
	runtime/cpu/x86/stacks.c \
	runtime/embedded.h \
	runtime/hook.mk \
	runtime/ids/export.c \
	runtime/ids/export.h \
	runtime/ids/ids.c \
	runtime/ids/ids.h \
	runtime/ids/print.c \
	runtime/ids/print.h \
	runtime/ids/stored_frame.h \
	runtime/ids/units.c \
	runtime/ids/units.h \
	runtime/inspect.h \
	runtime/kernel/call.h \
	runtime/kernel/code.c \
	runtime/kernel/code.h \
	runtime/kernel/module_identity.h \
	runtime/kernel/modules.c \
	runtime/kernel/modules.h \
	runtime/kernel/return_hooks.c \
	runtime/kernel/return_hooks.h \
	runtime/kernel/stacks.c \
	runtime/kernel/stacks.h \
	runtime/kernel/unexported.c \
	runtime/kernel/unexported.h \
	runtime/kernel/walk.c \
	runtime/kernel/walk.h \
	runtime/late/channel.c \
	runtime/late/channel.h \
	runtime/late/helper.c \
	runtime/late/helper.h \
	runtime/late/hold.c \
	runtime/late/hold.h \
	runtime/late/mapping_hook.c \
	runtime/late/mapping_hook.h \
	runtime/late/protocol.h \
	runtime/late/queue.c \
	runtime/late/queue.h \
	runtime/mixed/memory.c \
	runtime/mixed/names.c runtime/mixed/names.h \
	runtime/mixed/stack.c runtime/mixed/stack.h \
	runtime/objects.c \
	runtime/objects.h \
	runtime/peek.h \
	runtime/runtime.c \
	runtime/script.h \
	runtime/self_check.c \
	runtime/self_check.h \
	runtime/session.c \
	runtime/settings.h \
	runtime/stacks.c \
	runtime/stacks.h \
	runtime/stap/drain.c \
	runtime/stap/drain.h \
	runtime/stap/overrides/stack.c \
	runtime/stap/overrides/sym.c \
	runtime/stap/overrides/unwind.c \
	runtime/stap/probe.h \
	runtime/stap/sampler.c \
	runtime/stap/script_api.c \
	runtime/stap/services.c \
	runtime/stap/session.c \
	runtime/stap/stock_api.c \
	runtime/stap/stock_api.h \
	runtime/stap/watched.c \
	runtime/switches.h \
	runtime/symbolize.c \
	runtime/symbolize.h \
	runtime/text/addresses.c \
	runtime/text/format.c \
	runtime/text/format.h \
	runtime/text/line_cache.h \
	runtime/text/put.h \
	runtime/text/stacks.c \
	runtime/tracepoints.h \
	runtime/user/eviction.c \
	runtime/user/eviction.h \
	runtime/user/file_list.c \
	runtime/user/file_list.h \
	runtime/user/files.c \
	runtime/user/files.h \
	runtime/user/mappings.c \
	runtime/user/mappings.h \
	runtime/user/moved_code.c \
	runtime/user/moved_code.h \
	runtime/user/page_cache.c \
	runtime/user/page_cache.h \
	runtime/user/path.c \
	runtime/user/path.h \
	runtime/user/processes.c \
	runtime/user/processes.h \
	runtime/user/return_hooks.c \
	runtime/user/return_hooks.h \
	runtime/user/vma.c \
	runtime/user/vma.h \
	runtime/user/walk.c \
	runtime/user/walk.h \
	runtime/walker.h \
	runtime/warnings.c \
	runtime/warnings.h \
	tapsets/linux/stapwind-depth.stp \
	tapsets/linux/stapwind-ids.stp tapsets/linux/stapwind-mixed.stp \
	tapsets/linux/stapwind-profile.stp \
	tapsets/linux/stapwind-status.stp

examplesdir = $(docdir)/examples
dist_examples_DATA = $(addprefix examples/,call-trace.stp cpu-profile.stp leaks.stp off-cpu.stp who-calls.stp)

x86_only = $(addprefix runtime/unwind/,cpu/x86/% generated.c guess/guess.c)
arm_only = $(addprefix runtime/unwind/,cpu/aarch64/% cpu/arm/% guess/linked%)
include_core = printf '\043include "../../../%s"\n' $(filter-out $(1),$(filter %.c,$(core_sources)))

# The hook learns where the command is, and core.c which files to compile.
installed_runtime = $(DESTDIR)$(pkgdatadir)/runtime
install_steps += install-runtime-lists
install-runtime-lists:
	$(MKDIR_P) '$(installed_runtime)/stap/overrides'
	echo 'stapwind_command := $(bindir)/stapwind' >'$(installed_runtime)/paths.mk'
	$(call include_core,$(arm_only)) formats/orc.c >'$(installed_runtime)/stap/overrides/stapwind_x86_files.h'
	$(call include_core,$(x86_only)) formats/ehabi.c >'$(installed_runtime)/stap/overrides/stapwind_arm_files.h'

uninstall_steps += uninstall-runtime-lists
uninstall-runtime-lists:
	rm -f '$(installed_runtime)/paths.mk' '$(installed_runtime)/stap/overrides'/stapwind_*_files.h
