/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The files that wait for a late table. A probe can only note that it wants one. Taking a reference
 * to the file may sleep, so that is left to the helper's read or to the -c command itself.
 * Functions here may sleep unless they say otherwise.
 */
#ifndef SW_LATE_QUEUE_H
#define SW_LATE_QUEUE_H

#include "../user/files.h"

enum sw_helper_state { SW_HELPER_ABSENT, SW_HELPER_STARTING, SW_HELPER_ATTACHED };

static int sw_helper_state;
/* Guards files' pins, and their requests from SW_WANTED on. It nests inside mmap_lock. */
static DEFINE_MUTEX(sw_queue_mutex);
static atomic_t sw_queued_count;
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

/* With SW_UNASKED, the next probe that meets the file asks again. */
static void sw_dequeue(struct sw_file *file, enum sw_request_state outcome);

/* Queues every file that a task has code from. Returns how many of them wait for an answer. */
static unsigned sw_enqueue_process(struct task_struct *task, bool is_prefetch);

/* May the script's owner read every process's files? */
static bool sw_owner_is_privileged(void);

/* Asks ahead for the code of the target or, without one, of every process that runs already. */
static void sw_enqueue_running_processes(void);

/* What probes or the -c command wait for goes before what is only fetched ahead. */
static struct sw_file *sw_next_request(void);

/* The helper has gone: drops every request, and wakes whoever waits. */
static void sw_abandon_requests(void);

#endif
