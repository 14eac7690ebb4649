/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/run.h"

#include "profile/sources/command.h"
#include "profile/sources/perf/events.h"
#include "profile/sources/perf/walker.h"
#include "snapshot/live/task.h"
#include "util/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* How long records may wait in a ring that wakes nobody, and processes end unnoticed. */
#define TICK_MILLISECONDS 20

struct run {
	const struct sw_profile_request *request;
	struct sw_profiled_command command;
	struct sw_perf_events events;
	struct sw_record_queue queue;
	struct sw_walker_thread walker;
	int signals;
	bool was_interrupted;
};

static bool has_ended(struct run *run, uint64_t elapsed)
{
	const struct sw_profile_request *request = run->request;
	struct signalfd_siginfo signal;

	while (read(run->signals, &signal, sizeof(signal)) > 0)
		run->was_interrupted |= signal.ssi_signo != SIGCHLD;
	return run->was_interrupted || sw_command_has_ended(&run->command) ||
	       (request->seconds && elapsed / SW_NANOSECONDS_A_SECOND >= request->seconds);
}

/*
 * What a record depends on was written before it. So once all rings are empty, what came earlier is
 * due.
 */
static void follow_rings(struct run *run)
{
	const uint64_t start = sw_now(), tick = TICK_MILLISECONDS * SW_NANOSECONDS_A_SECOND / 1000;
	uint64_t now = start, checked = start, seconds = 0, taken;

	while (!has_ended(run, now - start)) {
		sw_await_records(&run->events, run->queue.count ? 0 : TICK_MILLISECONDS);
		now = sw_now();
		sw_drain_rings(&run->events, &run->queue);
		taken = sw_walker_give(&run->walker, &run->queue, now);
		if (now - checked < tick)
			continue;
		checked = now;
		if (sw_requested_processes_have_ended(run->request))
			break;
		if ((now - start) / SW_NANOSECONDS_A_SECOND == seconds)
			continue;
		seconds = (now - start) / SW_NANOSECONDS_A_SECOND;
		sw_show_progress(taken);
		sw_reopen_returned_cpus(&run->events);
	}
	sw_end_progress();
}

/*
 * The kernel starts a period for each thread and CPU, and takes no sample for what is left of it.
 */
static void account_for_losses(const struct run *run, struct sw_perf_consumer *consumer,
			       struct sw_perf_totals totals)
{
	const uint64_t due = totals.cpu_nanoseconds / sw_sample_period(run->request);
	struct sw_tally *lost = &consumer->recording->account.lost;
	uint64_t fired;

	if (consumer->lost_samples < totals.lost_samples)
		consumer->lost_samples = totals.lost_samples;
	sw_tally_add(lost, "the walk fell behind", run->walker.dropped);
	fired = consumer->cpu_samples + consumer->lost_samples + run->walker.dropped;
	/* For all processes, the clock also counts idle time. */
	if (due > fired && (run->request->command || run->request->pids.count))
		sw_tally_add(lost,
			     run->events.streams.hides_kernel
				     ? "in the kernel, or in a thread's last period"
				     : "in a thread's last period",
			     due - fired);
}

static char *sample(struct run *run, struct sw_perf_consumer *consumer)
{
	struct epoll_event wish = { .events = EPOLLIN };
	struct sw_perf_totals totals;
	uint64_t end;

	sw_begin_recording(consumer->recording, sw_now());
	errno = sw_walker_start(&run->walker, consumer, run->request);
	if (errno)
		return sw_asprintf("cannot start a thread: %s", strerror(errno));
	if (run->events.streams.hides_kernel)
		sw_warn("time in the kernel is left out; root gets it, as does 'sudo sysctl kernel.perf_event_paranoid=1'");
	epoll_ctl(run->events.waker, EPOLL_CTL_ADD, run->signals, &wish);
	sw_command_release(&run->command);
	follow_rings(run);
	totals = sw_stop_events(&run->events);
	end = sw_now();
	sw_drain_rings(&run->events, &run->queue);
	sw_walker_give(&run->walker, &run->queue, end);
	sw_walker_finish(&run->walker);
	sw_end_sleeps(consumer->recording, end);
	sw_end_recording(consumer->recording, end);
	account_for_losses(run, consumer, totals);
	sw_command_report(&run->command, run->was_interrupted);
	return NULL;
}

/* The command has been forked by now, and so keeps its own limit. */
static void allow_many_descriptors(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

bool sw_sample_with_perf(const struct sw_profile_request *request, struct sw_recording *recording)
{
	struct sw_perf_consumer *consumer = sw_perf_consumer_create(recording, true, NULL);
	struct run run = { .request = request, .events.waker = -1 };
	sigset_t awaited, mask;
	char *problem = NULL;

	consumer->own_pid = (uint32_t)getpid();
	consumer->sample_weight = request->off_cpu ? sw_sample_period(request) : 1;
	sw_await_signals(&awaited, &mask);
	run.signals = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC);
	if (run.signals < 0 ||
	    (request->command && (errno = sw_command_fork(&run.command, request->command, &mask))))
		problem = sw_asprintf("cannot start: %s", strerror(errno));
	allow_many_descriptors();
	if (!problem)
		problem = sw_perf_events_open(&run.events, request, run.command.pid,
					      consumer->machine);
	if (!problem)
		problem = sample(&run, consumer);
	if (problem) {
		sw_command_cancel(&run.command);
		sw_fail("%s", problem);
	}
	sw_perf_events_close(&run.events);
	sw_perf_consumer_destroy(consumer);
	sw_end_awaiting_signals(mask);
	if (run.signals >= 0)
		close(run.signals);
	free(run.queue.items);
	free(problem);
	return !problem;
}
