/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The records of perf events, as the kernel writes them into a ring and perf into a file. Which
 * fields a record has depends on the attributes of its event. All bytes are untrusted.
 */
#ifndef SW_PROFILE_SOURCES_PERF_RECORD_H
#define SW_PROFILE_SOURCES_PERF_RECORD_H

#include "formats/cursor.h"
#include "runtime/unwind/registers.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* What the samples of an event mean to a profile. */
enum sw_event_role { SW_EVENT_IGNORED, SW_EVENT_ON_CPU, SW_EVENT_OFF_CPU };

struct sw_perf_event {
	struct perf_event_attr attributes;
	enum sw_event_role role;
};

/* The fields that its type and its event do not give it are 0 or empty. */
struct sw_perf_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time, id;
	struct sw_cursor body; /* of any record but a sample */
	uint64_t ip;
	struct sw_cursor chain; /* 64-bit pcs, and marks of their context */
	uint64_t abi;		/* PERF_SAMPLE_REGS_ABI_NONE if there are no registers */
	struct sw_cursor registers, stack;
};

/* The header's size must have been checked. False if the record is too short for its fields. */
bool sw_parse_perf_record(const struct perf_event_header *header,
			  const struct perf_event_attr *attributes, struct sw_perf_record *record);

/* The user registers to ask for, on a kernel for that ELF machine. */
uint64_t sw_perf_register_mask(unsigned machine);

/* Gives the CPU of a sample's user code, or null if it lacks the pc or sp. */
const struct sw_cpu *sw_perf_registers(const struct sw_perf_record *record, uint64_t mask,
				       unsigned machine, struct sw_registers *registers);

#endif
