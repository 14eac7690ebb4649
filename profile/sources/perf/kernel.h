/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Turns the kernel addresses of samples into units and names. /proc/kallsyms serves if the samples
 * are of the running kernel; otherwise the names have to come from its vmlinux.
 */
#ifndef SW_PROFILE_SOURCES_PERF_KERNEL_H
#define SW_PROFILE_SOURCES_PERF_KERNEL_H

#include "profile/sources/recording.h"
#include "util/range_index.h"

struct sw_kernel_part {
	const char *name;
	uint64_t start;
	uint32_t unit;
};

/* Start from all zeroes, and set the recording. */
struct sw_sampled_kernel {
	struct sw_recording *recording;
	/* For a recorded kernel: its build-id, and where one of its symbols was. */
	const char *build_id, *anchor;
	uint64_t anchor_address;
	bool is_this_one; /* without a build-id, it is taken to be the running kernel */
	bool is_ready;
	uint64_t shift; /* from an address of a sample to that in kallsyms */
	struct sw_range_index symbols, parts;
	struct sw_interner names;
	SW_VECTOR(struct sw_kernel_part) part_list;
	uint32_t unknown_unit;
};

void sw_sampled_kernel_deinit(struct sw_sampled_kernel *kernel);

/* From a record of the kernel's image or of a module. */
void sw_note_kernel_mapping(struct sw_sampled_kernel *kernel, const char *name, uint64_t start,
			    uint64_t size, uint64_t anchor_address);

/* Adds the frame at `pc`, which is a return address unless it is the first or an interrupt's. */
struct sw_recorded_stack *sw_record_kernel_call(struct sw_sampled_kernel *kernel,
						struct sw_recorded_stack *caller, uint64_t pc,
						bool is_first);

#endif
