# SPDX-License-Identifier: MIT OR GPL-2.0-only
# `stap -B MAKEFILES=.../hook.mk` makes every make of a module's build read this file first,
# some of them twice. It acts only in those that compile a script or a tracepoint query.

ifndef stapwind_runtime
stapwind_runtime := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

ifneq ($(and $(obj),$(wildcard $(obj)/stap_symbols.c)),)
include $(stapwind_runtime)/paths.mk
stapwind_source := $(wildcard $(obj)/*_src.c)

# These are expanded in the recipe, by when kbuild has read the kernel's configuration.
stapwind_has = $(wildcard $(srctree)/$(1))
stapwind_mentions = $(shell grep -l $(1) $(srctree)/$(2) 2>/dev/null)
stapwind_stock_mentions = $(shell grep -ls $(1) /dev/null \
	$(patsubst -I%,%/$(2),$(filter -I%,$(subst ",,$(EXTRA_CFLAGS) $(ccflags-y)))))
# The CPUs whose code the kernel runs; empty if Stapwind has no glue for it.
stapwind_cpus = $(if $(CONFIG_CPU_BIG_ENDIAN),,$(strip \
	$(if $(CONFIG_X86_64),x86_64) $(if $(CONFIG_X86),i386) \
	$(if $(CONFIG_ARM64),aarch64 arm) $(if $(CONFIG_ARM),arm)))
stapwind_kernel_unwinds = $(strip \
	$(if $(CONFIG_X86_64),$(and $(CONFIG_UNWINDER_ORC),$(CONFIG_KALLSYMS_ALL))) \
	$(if $(CONFIG_X86_32),$(CONFIG_FRAME_POINTER)) $(CONFIG_ARM64) \
	$(if $(CONFIG_THUMB2_KERNEL),,$(CONFIG_ARM_UNWIND)))
stapwind_obstacle = $(or \
	$(if $(stapwind_cpus),,this CPU), \
	$(if $(stapwind_kernel_unwinds),,this kernel configuration), \
	$(if $(call stapwind_has,include/linux/maple_tree.h),,a kernel before 6.1), \
	$(if $(or $(call stapwind_mentions,__i_ctime,include/linux/fs.h), \
		$(call stapwind_mentions,I_CTIME_QUERIED,include/linux/fs.h), \
		$(and $(CONFIG_X86_64),$(call stapwind_mentions,signal:1,arch/x86/include/asm/orc_types.h), \
			$(if $(call stapwind_has,arch/x86/include/asm/orc_header.h),,6.3))),this kernel release), \
	$(if $(call stapwind_stock_mentions,_stp_stack_unwind_one_kernel,stack.c),,this SystemTap))
stapwind_features = \
	$(if $(call stapwind_mentions,i_ctime_sec,include/linux/fs.h),INODE_TIME_FIELDS) \
	$(if $(call stapwind_mentions,module_memory,include/linux/module.h),MODULE_MEMORY) \
	$(if $(call stapwind_mentions,task_work_cancel_func,include/linux/task_work.h),TASK_WORK_CANCEL_FUNC) \
	$(if $(call stapwind_mentions,uprobe_unregister_nosync,include/linux/uprobes.h),\
		$(if $(call stapwind_stock_mentions,uprobe_unregister_nosync,linux/uprobes-inode.c),,UPROBE_HANDLES))

override NOSTDINC_FLAGS += $(addprefix -I$(stapwind_runtime)/,stap/overrides compat/systemtap) -I$(obj)
# The core uses the compiler's atomic operations, which would otherwise call libgcc.
override NOSTDINC_FLAGS += $(if $(CONFIG_ARM64),-mno-outline-atomics)

# A rule here must not become the default goal.
stapwind_goal := $(.DEFAULT_GOAL)
$(stapwind_source:.c=.o) $(obj)/stap_symbols.o: $(obj)/stapwind_config.h
$(obj)/stapwind_config.h:
	@'$(stapwind_command)' pass '$(stapwind_source)' '$(abspath $(objtree))' '$(KERNELRELEASE)' \
		'$(stapwind_cpus)' '$(stapwind_obstacle)' $(stapwind_features)
.DEFAULT_GOAL := $(stapwind_goal)
endif

# SystemTap's queries redefine macros of linux/args.h. With that an error, it finds no tracepoint.
ifneq ($(and $(obj),$(wildcard $(obj)/tracequery_kmod_*.c)),)
override CFLAGS_MODULE += $(if $(wildcard $(srctree)/include/linux/args.h),-Wno-error)
endif
endif

# SystemTap's makefile runs the first word of this list again, and expects to find itself there.
MAKEFILE_LIST :=
