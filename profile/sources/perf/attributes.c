/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/attributes.h"

#include "util/memory.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* It holds nearly all of a compiler's stacks, and pauses the target for about 10 microseconds. */
#define STACK_COPY 32768
#define JIT_STACK_COPY 61440 /* node needs more to load modules; a record has at most 64 KiB */
/* At higher rates, the reader is woken only for every few samples. */
#define MAX_WAKE_UPS_A_SECOND 1000
#define BUILD_ID_FLAG 34 /* its bit among the flags; older headers lack the name */

static long read_setting(const char *name, long otherwise)
{
	char *path = sw_asprintf("/proc/sys/kernel/%s", name), line[32];
	FILE *file = fopen(path, "re");
	const long value =
		file && fgets(line, sizeof(line), file) ? strtol(line, NULL, 10) : otherwise;

	if (file)
		fclose(file);
	free(path);
	return value;
}

/* The flags are bit fields that follow read_format. */
static unsigned char *build_id_byte(struct perf_event_attr *attributes)
{
	return (unsigned char *)(&attributes->read_format + 1) + BUILD_ID_FLAG / 8;
}

bool sw_needs_stream(const struct sw_profile_request *request, enum sw_stream stream)
{
	return stream == SW_TASK_CHANGES ||
	       (stream == SW_CPU_SAMPLES ? request->on_cpu : request->off_cpu);
}

static void ask_for_stacks(struct perf_event_attr *attributes,
			   const struct sw_profile_request *request, unsigned machine)
{
	const long chain_limit = read_setting("perf_event_max_stack", 0);

	attributes->sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_CALLCHAIN;
	attributes->sample_regs_user = sw_perf_register_mask(machine);
	/* The user's side serves only Go: see snapshot/sample/go_chain.h. */
	attributes->exclude_callchain_user = request->view.omits_user || machine != EM_X86_64;
	attributes->exclude_callchain_kernel = request->view.omits_kernel;
	attributes->sample_max_stack = chain_limit < UINT16_MAX ? (uint16_t)chain_limit : 0;
	attributes->read_format |= SW_PERF_FORMAT_LOST;
	if (!request->view.omits_user) {
		attributes->sample_type |= PERF_SAMPLE_STACK_USER;
		attributes->sample_stack_user = request->is_for_jit ? JIT_STACK_COPY : STACK_COPY;
	}
}

char *sw_choose_attributes(struct sw_perf_streams *streams, unsigned machine)
{
	const struct sw_profile_request *request = streams->request;
	const long highest_rate = read_setting("perf_event_max_sample_rate", INT32_MAX);
	struct perf_event_attr *cpu = &streams->events[SW_CPU_SAMPLES].attributes;
	struct perf_event_attr *sleep = &streams->events[SW_SLEEP_SAMPLES].attributes;
	struct perf_event_attr *tasks = &streams->events[SW_TASK_CHANGES].attributes;

	if (!sw_perf_register_mask(machine))
		return sw_asprintf("this CPU is not supported");
	if (request->on_cpu && request->rate > (uint64_t)highest_rate)
		return sw_asprintf("-F %" PRIu64
				   " is above kernel.perf_event_max_sample_rate, which is %ld",
				   request->rate, highest_rate);
	/*
	 * A reader that each sleep woke would itself cause ever more sleeps, so those fill up
	 * first.
	 */
	for (size_t i = 0; i < SW_STREAMS; i++)
		streams->events[i].attributes = (struct perf_event_attr){
			.type = PERF_TYPE_SOFTWARE,
			.size = sizeof(struct perf_event_attr),
			.config = PERF_COUNT_SW_DUMMY,
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
			.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
			.disabled = true,
			.inherit = request->command || request->pids.count,
			.enable_on_exec = request->command != NULL,
			.exclude_hv = true,
			.sample_id_all = true,
			.use_clockid = true,
			.clockid = CLOCK_MONOTONIC,
		};
	streams->events[SW_CPU_SAMPLES].role = SW_EVENT_ON_CPU;
	cpu->config = PERF_COUNT_SW_CPU_CLOCK;
	cpu->sample_period = sw_sample_period(request);
	cpu->exclude_idle = true;
	cpu->wakeup_events = (uint32_t)(request->rate / MAX_WAKE_UPS_A_SECOND + 1);
	ask_for_stacks(cpu, request, machine);
	streams->events[SW_SLEEP_SAMPLES].role = SW_EVENT_OFF_CPU;
	sleep->config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	sleep->sample_period = 1;
	ask_for_stacks(sleep, request, machine);
	streams->events[SW_WAKE_UPS].attributes.context_switch = true;
	tasks->mmap = tasks->mmap2 = tasks->comm = tasks->comm_exec = tasks->task = true;
	*build_id_byte(tasks) |= 1U << BUILD_ID_FLAG % 8;
	return NULL;
}

static bool needs_kernel(const struct sw_profile_request *request)
{
	return request->off_cpu || request->view.omits_user;
}

bool sw_ask_for_less(struct sw_perf_streams *streams, int error)
{
	struct perf_event_attr *cpu = &streams->events[SW_CPU_SAMPLES].attributes;
	unsigned char *flags = build_id_byte(&streams->events[SW_TASK_CHANGES].attributes);

	if ((error == EACCES || error == EPERM) && !streams->hides_kernel &&
	    !needs_kernel(streams->request)) {
		for (size_t i = 0; i < SW_STREAMS; i++)
			streams->events[i].attributes.exclude_kernel = true;
		cpu->exclude_callchain_kernel = true;
		return streams->hides_kernel = true;
	}
	/* These came with Linux 6.0 and 5.12. */
	if (error == EINVAL && (cpu->read_format & SW_PERF_FORMAT_LOST)) {
		for (size_t i = 0; i < SW_STREAMS; i++)
			streams->events[i].attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED;
		return true;
	}
	if (error != EINVAL || !(*flags >> BUILD_ID_FLAG % 8 & 1))
		return false;
	*flags ^= 1U << BUILD_ID_FLAG % 8;
	return true;
}

char *sw_explain_refusal(const struct sw_profile_request *request, int error)
{
	const bool is_for_all = !request->command && !request->pids.count;
	const long level = read_setting("perf_event_paranoid", -1);
	const long needed = is_for_all ? 0 : needs_kernel(request) ? 1 : 2;
	const char *what = is_for_all		      ? "to sample all processes"
			   : request->off_cpu	      ? "time off the CPU"
			   : request->view.omits_user ? "--kernel"
						      : "sampling";

	if (error == ENOSYS)
		return sw_asprintf("this kernel was built without CONFIG_PERF_EVENTS");
	if (error == EMFILE)
		return sw_asprintf(
			"each thread takes descriptors for every CPU; raise the hard limit of 'ulimit -n'");
	if (error != EACCES && error != EPERM)
		return sw_asprintf("cannot open a perf event: %s", strerror(error));
	if (level > needed && geteuid())
		return sw_asprintf(
			"%s takes root, or 'sudo sysctl kernel.perf_event_paranoid=%ld'; it is %ld now",
			what, needed, level);
	if (request->pids.count && geteuid())
		return sw_asprintf("a process that is not your own takes root");
	return sw_asprintf("perf events are forbidden here; in a container, add CAP_PERFMON, and a "
			   "seccomp profile that allows perf_event_open");
}
