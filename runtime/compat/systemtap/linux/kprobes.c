/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * SystemTap finds the probes of a module that arrives late with kallsyms_on_each_symbol, which
 * has passed over modules since Linux commit 3e3552056ab4. Find them by name first.
 */
#include "stapwind_features.h"

/* SystemTap 4.4 takes this lock around that search. A kernel that hides it does its own locking. */
#ifndef SW_MODULE_MUTEX_IS_EXPORTED
static __maybe_unused DEFINE_MUTEX(sw_unneeded_mutex);
#define module_mutex sw_unneeded_mutex
#endif

/* Older SystemTaps turn preemption off around it, and it may sleep. Every caller can. */
#define kallsyms_on_each_symbol(callback, data)          \
	({                                               \
		const bool was_atomic = in_atomic();     \
                                                         \
		if (was_atomic)                          \
			preempt_enable();                \
		kallsyms_on_each_symbol(callback, data); \
		if (was_atomic)                          \
			preempt_disable();               \
	})

#include_next <linux/kprobes.c>
#undef kallsyms_on_each_symbol
#undef module_mutex

#include "stapwind_config.h"

#ifdef SW_SUPPORTED
/* The runtime, which not every script has, binds a static call of this name for itself. */
#define sw___module_address sw_shim_module_address
#include "../../../kernel/module_identity.h"

static bool sw_is_probed_build(const char *name, unsigned long address)
{
	const struct module *module;
	bool matches = true;

	preempt_disable();
	module = sw_module_at(address);
	for (unsigned i = 0; module && i < _stp_num_modules; i++)
		if (!strcmp(_stp_modules[i]->name, name) && _stp_modules[i]->build_id_len > 0)
			matches = sw_module_has_build_id(module, _stp_modules[i]->build_id_bits,
							 _stp_modules[i]->build_id_len);
	preempt_enable();
	if (!matches)
		_stp_warn(
			"stapwind: module %s is not the build that the script was compiled for, so it is not probed",
			name);
	return module && matches;
}

/* Does the probes of the named module, or of all. */
static void sw_locate_module_probes(const char *name, struct stap_kprobe_probe *probes,
				    size_t count)
{
	const char *checked = "";
	bool matches = false;

	for (struct stap_kprobe_probe *probe = probes; probe < probes + count; probe++) {
		struct kprobe *kprobe =
			probe->return_p ? &probe->kprobe->u.krp.kp : &probe->kprobe->u.kp;
		unsigned long address;

		if (probe->registered_p || !probe->symbol_name ||
		    !strchr(probe->symbol_name, ':') || !probe->module ||
		    (name && strcmp(name, probe->module) != 0))
			continue;
		/* SystemTap 4.4 relies on the search even where it knows the section's address. */
		address = probe->section && *probe->section ? stapkp_relocate_addr(probe) : 0;
		if (address) {
			kprobe->addr = (void *)address;
			continue;
		}
		address = kallsyms_lookup_name(probe->symbol_name);
		if (address && strcmp(checked, probe->module) != 0) {
			checked = probe->module;
			matches = sw_is_probed_build(checked, address);
		}
		kprobe->addr = address && matches ? (void *)(address + probe->offset) : NULL;
	}
}

static int sw_kprobes_init(struct stap_kprobe_probe *probes, size_t count)
{
	SW_BIND(__module_address);
	sw_locate_module_probes(NULL, probes, count);
	return stapkp_init(probes, count);
}

static void sw_kprobes_refresh(const char *name, struct stap_kprobe_probe *probes, size_t count)
{
	if (name)
		sw_locate_module_probes(name, probes, count);
	stapkp_refresh(name, probes, count);
}

#define stapkp_init sw_kprobes_init
#define stapkp_refresh sw_kprobes_refresh
#endif
