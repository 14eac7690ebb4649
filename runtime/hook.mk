# SPDX-License-Identifier: MIT OR GPL-2.0-only
# `stap -B MAKEFILES=.../hook.mk` makes every make of a module's build read this file first,
# some of them twice. It acts only in those that build a script or a tracepoint query.

ifndef stapwind_runtime
stapwind_runtime := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

# This is the make that stap has started. compat/build runs it again, as often as it takes, and
# prints "built" if it succeeds. This make's own recipes are then left with nothing to do.
ifneq ($(if $(stapwind_attempt),,$(and $(M),$(wildcard $(M)/stap_symbols.c))),)
$(if $(shell exec sh '$(stapwind_runtime)/compat/build' '$(M)'),,$(error The module did not build))
%: override SHELL := true
endif

ifneq ($(and $(filter whole shims,$(stapwind_attempt)),$(obj),$(wildcard $(obj)/stap_symbols.c)),)
include $(stapwind_runtime)/paths.mk
stapwind_source := $(wildcard $(obj)/*_src.c)

# These are expanded in the recipe, by when kbuild has read the kernel's configuration.
# The CPUs whose code the kernel runs; empty if Stapwind has no glue for it.
stapwind_cpus = $(if $(CONFIG_CPU_BIG_ENDIAN),,$(strip \
	$(if $(CONFIG_X86_64),x86_64) $(if $(CONFIG_X86),i386) \
	$(if $(CONFIG_ARM64),aarch64 arm) $(if $(CONFIG_ARM),arm)))
stapwind_kernel_unwinds = $(strip \
	$(if $(CONFIG_X86),$(CONFIG_UNWINDER_ORC) $(CONFIG_FRAME_POINTER)) $(CONFIG_ARM64) \
	$(if $(CONFIG_THUMB2_KERNEL),,$(CONFIG_ARM_UNWIND)))
stapwind_obstacle = $(or \
	$(if $(stapwind_cpus),,this CPU),$(if $(stapwind_kernel_unwinds),,this kernel configuration))

override NOSTDINC_FLAGS += $(addprefix -I$(stapwind_runtime)/,stap/overrides compat/systemtap) -I$(obj)
# The core uses the compiler's atomic operations, which would otherwise call libgcc.
override NOSTDINC_FLAGS += $(if $(CONFIG_ARM64),-mno-outline-atomics)

# A rule here must not become the default goal.
stapwind_goal := $(.DEFAULT_GOAL)
$(stapwind_source:.c=.o) $(obj)/stapwind_runtime.o: $(obj)/stapwind_features.h
$(obj)/stapwind_features.h $(obj)/stap_symbols.o: $(obj)/stapwind_config.h

# kbuild adds this list to that of SystemTap's makefile.
$(notdir $(stapwind_source:_src.c=))-objs := stapwind_runtime.o
stapwind_compile_once = sh '$(stapwind_runtime)/compile-once' '$(abspath $(obj))' '$(objtree)'
$(obj)/stapwind_runtime.o: private override CC := $(stapwind_compile_once) $(CC)
$(obj)/stapwind_runtime.c: $(obj)/stapwind_config.h
	@sed -En 's/^.define SW_(MIXED|SAMPLER) 1$$/\x23define SW_READS_INTERPRETERS 1/p' $< >$@
	@sed -n 's|^.define SW_STACKS.*|\x23include "$(stapwind_runtime)/runtime.c"|p' $< >>$@

$(obj)/stapwind_config.h:
ifeq ($(stapwind_attempt),whole)
	@'$(stapwind_command)' pass '$(stapwind_source)' '$(abspath $(objtree))' '$(KERNELRELEASE)' \
		'$(stapwind_cpus)' '$(stapwind_obstacle)'
else
	@: >$@
endif
include $(stapwind_runtime)/compat/features.mk
.DEFAULT_GOAL := $(stapwind_goal)
endif

include $(stapwind_runtime)/compat/tracequery.mk
endif

# SystemTap's makefile runs the first word of this list again, and expects to find itself there.
MAKEFILE_LIST :=
