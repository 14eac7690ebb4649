/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Goes through the mappings of the processes that the script's owner may look at. Unlike a probe,
 * this takes each process's lock. It may sleep, but never waits long for that lock, which may be
 * stuck behind a dead file server: such a process is passed over.
 */
#ifndef SW_USER_PROCESSES_H
#define SW_USER_PROCESSES_H

#include "vma.h"

/* It runs under rcu_read_lock, and the VMA's file is held. False ends the whole visit. */
typedef bool sw_visit_fn(struct task_struct *task, const struct mm_struct *mm,
			 const struct sw_vma *vma);

/* Needs rcu_read_lock. Safe in any context. */
static bool sw_owner_may_see(const struct task_struct *task);

/* False if the visitor has ended the visit. */
static bool sw_visit_process(pid_t pid, sw_visit_fn *visit);

/* The newest come first. A fatal signal ends it too. */
static void sw_visit_processes(sw_visit_fn *visit);

#endif
