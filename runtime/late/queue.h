/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The files that wait for a late table. A file is queued by whoever holds it: the task that maps
 * it, or the helper's read. A probe holds no file, and can only note that it wants a table.
 * Functions here may sleep unless they say otherwise.
 */
#ifndef SW_LATE_QUEUE_H
#define SW_LATE_QUEUE_H

#include "../user/files.h"

enum sw_helper_state { SW_HELPER_ABSENT, SW_HELPER_STARTING, SW_HELPER_ATTACHED };

/* Why a table is asked for. The later ones go first, and may use more of the room for tables. */
enum sw_urgency { SW_RAN_ALREADY, SW_JUST_MAPPED, SW_NEEDED };

enum sw_asked {
	SW_ASKED_NOTHING, /* it has had its answer, or needs or can get none */
	SW_ASKED_WAITING,
	SW_ASKED_UNLISTED /* the list is full, or it is a vDSO that is not set up yet */
};

static int sw_helper_state;
/* The files from SW_WANTED to SW_QUEUED. */
static atomic_t sw_pending_count;
/* Rises, with a wake-up, on every request, answer and change of the helper's state. */
static atomic_t sw_queue_events;
static DECLARE_WAIT_QUEUE_HEAD(sw_queue_waiters);

static void sw_queue_changed(struct irq_work *unused);

/* A probe may hold the scheduler's locks, so it wakes nobody itself. */
static DEFINE_IRQ_WORK(sw_queue_doorbell, sw_queue_changed);

/* Is a helper starting or running? Safe in any context. */
static bool sw_helper_is_expected(void);

/* Notes that a probe has met this file without a table. Safe in any context. */
static void sw_want_table(struct sw_file *file);

/* The status of a stack that stops in this file. Safe in any context. */
static enum sw_stop sw_why_no_table(const struct sw_file *file);

/* The VMA's file must be held. Needs rcu_read_lock, and is safe in any context. */
static enum sw_asked sw_ask_for_mapping(const struct task_struct *task, const struct mm_struct *mm,
					const struct sw_vma *vma, enum sw_urgency urgency);

/* Asks ahead for the code of the target or, without one, of every process that runs already. */
static void sw_ask_for_running_processes(void);

/* The rest are for whoever serves the helper, one at a time. */

/* The most urgent file that is queued, or null. */
static struct sw_file *sw_next_request(void);

/* With SW_UNASKED, the next probe that meets the file asks again. */
static void sw_dequeue(struct sw_file *file, enum sw_request_state outcome);

/* The helper has gone: drops every request, and wakes whoever waits. */
static void sw_abandon_requests(void);

#endif
