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

/* What follows the name of a guessed frame in a stack. */
#define SW_INEXACT_SUFFIX " (inexact)"

/* A note is a made-up frame that marks where real ones are missing. */
enum sw_code_kind { SW_CODE_USER, SW_CODE_KERNEL, SW_CODE_JIT, SW_CODE_NOTE, SW_CODE_PYTHON };

/* Texts are numbers for sw_profile_text; 0 is the empty one. */
struct sw_profile_object {
	uint32_t path;
	uint32_t build_id;
	uint32_t kind, padding;
	struct sw_code_start code;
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

/* All but the last two tell samples apart. An id that is not known is 0. */
struct sw_profile_sample {
	uint32_t process, thread; /* their names */
	uint32_t pid, tid;
	uint32_t stack;	  /* the number of a node in `stacks`, or 0 for the empty stack */
	uint32_t is_base; /* it is of the profile that this one is compared with */
	uint64_t count;
	uint64_t weight;
};

/* Its texts must last as long as the profile. */
struct sw_profile {
	const char *measure; /* what the weights are: "cpu", "off-cpu" */
	const char *counted; /* what the counts are: "samples" */
	uint64_t period;     /* nanoseconds for each unit of weight, or 0 if that is no time */
	const char *unit;    /* of the weights, if the period is 0: "count", "bytes" */
	uint64_t start_time; /* in nanoseconds since 1970, or 0 */
	uint64_t duration;
	uint64_t count;
	uint64_t weight;
	uint64_t base_count, base_weight; /* 0 unless it is a comparison */
	bool shows_threads;
	struct sw_interner texts;
	struct sw_interner objects;
	struct sw_interner locations;
	struct sw_stack_tree stacks; /* each frame is the number of a location */
	struct sw_interner sample_keys;
	SW_VECTOR(struct sw_profile_sample) samples;
	struct sw_interner hints; /* lines that tell a reader how to get missing names */
};

void sw_profile_init(struct sw_profile *profile, const char *measure, const char *counted);
void sw_profile_deinit(struct sw_profile *profile);

/* A printable copy that lasts as long as the profile. */
const char *sw_profile_keep_text(struct sw_profile *profile, const char *text);

/* These return a number, the same one for the same arguments. `build_id` may be null. */
uint32_t sw_profile_add_object(struct sw_profile *profile, const char *path, const char *build_id,
			       enum sw_code_kind kind, struct sw_code_start code);
uint32_t sw_profile_add_fileless_object(struct sw_profile *profile, const char *name,
					enum sw_code_kind kind);
uint32_t sw_profile_add_location(struct sw_profile *profile, uint32_t object, uint64_t offset,
				 bool inexact, const struct sw_site *site);
uint32_t sw_profile_add_note(struct sw_profile *profile, const char *note);
uint32_t sw_profile_add_call(struct sw_profile *profile, uint32_t caller, uint32_t location);

/* A thread without a name has that of its process. */
struct sw_sample_owner {
	const char *process, *thread;
	uint32_t pid, tid;
	bool is_base;
};

/* False, and nothing is added, if the totals would no longer fit in 63 bits of nanoseconds. */
bool sw_profile_add_sample(struct sw_profile *profile, const struct sw_sample_owner *owner,
			   uint32_t stack, uint64_t count, uint64_t weight);

/* Its locations stay. */
void sw_profile_drop_samples(struct sw_profile *profile);

/* The numbers of a sample's locations, outermost first. Its owner frees `items`. */
struct sw_profile_path {
	uint32_t *items;
	size_t count, capacity;
};

void sw_read_profile_path(const struct sw_profile *profile, const struct sw_profile_sample *sample,
			  struct sw_profile_path *path);

static inline double sw_share(uint64_t weight, uint64_t total)
{
	return total ? (double)weight / (double)total : 0;
}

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
