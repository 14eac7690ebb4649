# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Writes SW_HAVE_NAME for each check in features.c that compiles. One run of the compiler tries them
# all, as its messages name the checks that fail.

# Before Linux 5.18, the kernel is compiled as C89.
override CFLAGS_MODULE += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)

# SystemTap 4.4 clears this, which leaves its module without ORC, so that no walk gets out of it.
override CONFIG_STACK_VALIDATION := \
	$(shell sed -n 's/^CONFIG_STACK_VALIDATION=//p' $(objtree)/include/config/auto.conf 2>/dev/null)

# SystemTap's runtime is one unit that needs a script, so it can only be searched.
stapwind_stock_mentions = $(shell grep -ls $(1) /dev/null \
	$(patsubst -I%,%/$(2),$(filter -I%,$(subst ",,$(EXTRA_CFLAGS) $(ccflags-y)))))

$(obj)/stapwind_features.h:
	@LC_ALL=C $(stapwind_compile_once) $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) -include $(srctree)/include/linux/compiler_types.h \
		$(KBUILD_CPPFLAGS) $(filter-out -fmax-errors=% -Wfatal-errors,$(KBUILD_CFLAGS)) \
		$(KBUILD_CFLAGS_MODULE) -DKBUILD_BASENAME='"features"' \
		-fsyntax-only '$(stapwind_runtime)/compat/features.c' 2>$@.log; \
	grep -q 'SW_NEVER:' $@.log && ! grep -q 'SW_ALWAYS:' $@.log || { cat $@.log >&2; exit 1; }; \
	for name in $$(sed -n 's/^.line 1 "\(SW_HAVE_.*\)"$$/\1/p' '$(stapwind_runtime)/compat/features.c') \
		$(if $(shell grep -sw module_mutex $(objtree)/Module.symvers),SW_MODULE_MUTEX_IS_EXPORTED) \
		$(if $(call stapwind_stock_mentions,uprobe_unregister_nosync,linux/uprobes-inode.c),SW_STAP_HAS_UPROBE_HANDLES) \
		$(if $(call stapwind_stock_mentions,_stp_transport_trylock_relay_inode,print_flush.c),SW_STAP_LOCKS_RELAY_INODE) \
		$(if $(call stapwind_stock_mentions,stp_spin_lock_irqsave.._stp_print_lock,print_flush.c),SW_STAP_WRITES_IN_TURN) \
		$(if $(call stapwind_stock_mentions,_stp_print_trylock_irqsave,linux/print.c),SW_STAP_HAS_PRINT_LOCK); do \
		grep -q "$$name:" $@.log || echo "#define $$name 1"; \
	done >$@
