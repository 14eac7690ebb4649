/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A profile is a set of samples, each a call stack with a weight such as the time spent there. It
 * is the one model between the sources that measure (sources/) and the writers of files (writers/),
 * so neither side knows of the other.
 *
 * A stack is a chain of locations. A location is an address in an object, with the source-level
 * frames there: more than one if calls were inlined. Equal things are stored once and named by
 * number. All texts are safe to print: see util/text.h.
 */
#ifndef SW_PROFILE_PROFILE_H
#define SW_PROFILE_PROFILE_H

#include "objfile/symbolizer.h"
#include "profile/stack_tree.h"

/* What follows the name of a guessed frame, in every format. */
#define SW_INEXACT_SUFFIX " (inexact)"

/* A note is a made-up frame that marks where real ones are missing. */
enum sw_code_kind { SW_CODE_USER, SW_CODE_KERNEL, SW_CODE_JIT, SW_CODE_NOTE };

/* Texts are numbers for sw_profile_text; 0 is the empty one. */
struct sw_profile_object {
	uint32_t path;
	uint32_t build_id;
	uint32_t kind;
};

struct sw_profile_frame {
	uint32_t function;
	uint32_t symbol;
	uint32_t file;
	uint32_t line;
};

struct sw_profile_location {
	uint64_t offset; /* in the object */
	uint32_t object;
	uint16_t inexact;
	uint16_t frame_count;
	struct sw_profile_frame frames[]; /* innermost first */
};

struct sw_profile_sample {
	uint32_t process; /* its name */
	uint32_t pid;
	uint32_t thread,
		tid;	/* as in "worker (1234)", and its id; 0 if threads are not told apart */
	uint32_t stack; /* the number of a node in `stacks`, or 0 for the empty stack */
	uint64_t count;
	uint64_t weight;
};

struct sw_profile {
	const char *measure; /* what the weights are: "cpu", "off-cpu" */
	const char *counted; /* what the counts are: "samples" */
	uint64_t period;     /* nanoseconds for each unit of weight */
	uint64_t count;
	uint64_t weight;
	struct sw_interner texts;
	struct sw_interner objects;
	struct sw_interner locations;
	struct sw_stack_tree stacks; /* each frame is the number of a location */
	SW_VECTOR(struct sw_profile_sample) samples;
};

void sw_profile_init(struct sw_profile *profile, const char *measure, const char *counted);
void sw_profile_deinit(struct sw_profile *profile);

/* These return a number, the same one for the same arguments. `build_id` may be null. */
uint32_t sw_profile_add_object(struct sw_profile *profile, const char *path, const char *build_id,
			       enum sw_code_kind kind);
uint32_t sw_profile_add_location(struct sw_profile *profile, uint32_t object, uint64_t offset,
				 bool inexact, const struct sw_site *site);
uint32_t sw_profile_add_note(struct sw_profile *profile, const char *note);
uint32_t sw_profile_add_call(struct sw_profile *profile, uint32_t caller, uint32_t location);

/* Without a tid, the sample is the whole process's. */
struct sw_sample_owner {
	const char *process, *thread;
	uint32_t pid, tid;
};

/* False, and nothing is added, if the totals would no longer fit in 63 bits of nanoseconds. */
bool sw_profile_add_sample(struct sw_profile *profile, const struct sw_sample_owner *owner,
			   uint32_t stack, uint64_t count, uint64_t weight);

static inline const char *sw_profile_text(const struct sw_profile *profile, uint32_t text)
{
	return sw_interned(&profile->texts, text);
}

static inline const struct sw_profile_object *sw_profile_object(const struct sw_profile *profile,
								uint32_t object)
{
	return sw_interned(&profile->objects, object);
}

static inline const struct sw_profile_location *
sw_profile_location(const struct sw_profile *profile, uint32_t location)
{
	return sw_interned(&profile->locations, location);
}

#endif
