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
stapwind_obstacle = $(strip \
	$(if $(CONFIG_X86_64),,CPU other than x86_64,) \
	$(if $(and $(CONFIG_UNWINDER_ORC),$(CONFIG_KALLSYMS_ALL)),,kernel without ORC and KALLSYMS_ALL,) \
	$(if $(call stapwind_has,include/linux/maple_tree.h),,kernel before 6.1,) \
	$(if $(call stapwind_has,arch/x86/include/asm/orc_header.h),kernel with a newer ORC format,))
stapwind_features = \
	$(if $(call stapwind_mentions,task_work_cancel_func,include/linux/task_work.h),TASK_WORK_CANCEL_FUNC) \
	$(if $(call stapwind_mentions,uprobe_unregister_nosync,include/linux/uprobes.h),\
		$(if $(call stapwind_stock_mentions,uprobe_unregister_nosync,linux/uprobes-inode.c),,UPROBE_HANDLES))

override NOSTDINC_FLAGS += -I$(stapwind_runtime)/overrides -I$(obj)

# A rule here must not become the default goal.
stapwind_goal := $(.DEFAULT_GOAL)
$(stapwind_source:.c=.o) $(obj)/stap_symbols.o: $(obj)/stapwind_config.h
$(obj)/stapwind_config.h:
	@'$(stapwind_command)' pass '$(stapwind_source)' '$(abspath $(objtree))' '$(KERNELRELEASE)' \
		'$(stapwind_obstacle)' $(stapwind_features)
.DEFAULT_GOAL := $(stapwind_goal)
endif

# SystemTap's queries redefine macros of linux/args.h. With that an error, it finds no tracepoint.
ifneq ($(and $(obj),$(wildcard $(obj)/tracequery_kmod_*.c)),)
override CFLAGS_MODULE += $(if $(wildcard $(srctree)/include/linux/args.h),-Wno-error)
endif
endif

# SystemTap's makefile runs the first word of this list again, and expects to find itself there.
MAKEFILE_LIST :=
