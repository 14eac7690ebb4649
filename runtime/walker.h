/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A walker holds one stack of one probe, either the kernel's or the user's: the walk, and the
 * frames that it has found. It lives in SystemTap's struct context, so each CPU has its own.
 */
#ifndef SW_WALKER_H
#define SW_WALKER_H

#include <linux/kallsyms.h>
#include <linux/ptrace.h>
#include <linux/sched.h>

#include "settings.h"
#include "unwind/table/table.h"
#include "unwind/tree.h"
#include "unwind/walk.h"
#include "unwind/walk_cached.h"
#include "user/vma.h"

#define SW_REMEMBERED_MAPPINGS 8
#define SW_REMEMBERED_SITES 16
/* A mixed stack has kernel, user and interpreted frames. */
#define SW_MAX_ID_DEPTH (3 * MAXBACKTRACE)

enum sw_side { SW_KERNEL, SW_USER };

enum sw_probe_kind {
	SW_PROBE_OTHER,
	SW_PROBE_PERF,
	SW_PROBE_UPROBE,
	SW_PROBE_RETURN /* a function of the side that is walked has just returned */
};

/* Where a probe has fired. Either set of registers may be null. */
struct sw_probe {
	struct pt_regs *kernel_registers, *user_registers;
	enum sw_probe_kind kind;
	bool is_in_user_mode;
};

/* A piece of a process's address space, as it was when the walk looked. */
struct sw_mapping {
	struct sw_range loaded;
	u64 file_offset;
	const struct file *mapped; /* not ours to hold: only to be peeked at */
	struct sw_file *file;	   /* null for anonymous memory, or if it is unlisted */
	struct sw_object *object;  /* null without a table */
	const struct sw_span *span;
	struct sw_code code; /* only where a walk has remembered it */
	u64 line_place; /* its start as a key of the line cache, or 0 if its names may yet change */
	bool executable;
	bool is_unlisted;	  /* the list of files has no room for its file */
	bool is_uprobe_area;	  /* uprobes has made it */
	bool is_probe_trampoline; /* and it is not the area that holds the return trampoline */
};

struct sw_walker {
	struct sw_walk walk;
	struct sw_frames frames;
	u8 side;
	bool string_full;
	bool warned;
	enum sw_stop gap_reason; /* why the first object without a rule has none */
	bool lost_a_mapping;	 /* it was changing, and the exact part of the walk needed it */
	union {
		struct {
			struct task_struct *task;
			unsigned generation;
			struct sw_range module_text; /* the last that was met, in this generation */
			/* Return addresses known not to lie in a tracepoint's iterator. */
			unsigned long probed_sites[SW_REMEMBERED_SITES];
			/* The frames that this walk has found kretprobes on, where that matters. */
			unsigned hooked_count;
			unsigned long hooked_sps[IS_ENABLED(CONFIG_ARM) ? MAXBACKTRACE + 1 : 0];
		} kernel;
		struct {
			struct sw_mapping mappings[SW_REMEMBERED_MAPPINGS];
			unsigned lookups;
			struct sw_vma_patience patience;
			unsigned generation; /* of the objects in this CPU's rule cache */
			/* The pc and sp that a tapset function is about to replace, if `lent`. */
			unsigned long lent_pc, lent_sp;
			bool lent;
		} user;
	};
	/* One more than is reported, to tell a whole stack from one cut at the limit. */
	sw_addr pcs[MAXBACKTRACE + 1];
	sw_u8 marks[MAXBACKTRACE + 1];
	char symbol[KSYM_NAME_LEN];
	/* Ids, or 0: those of the last stack that got one, or of the last that was printed. */
	u32 id_path[SW_MAX_ID_DEPTH + 1];
};

static inline struct sw_walker *sw_walker_of(struct sw_walk *walk)
{
	return container_of(walk, struct sw_walker, walk);
}

/* Ends a walk before its first frame. */
static inline void sw_walker_refuse(struct sw_walker *walker, enum sw_stop why)
{
	walker->frames.count = 0;
	walker->walk.stop = why;
	walker->walk.guess_cause = SW_STOP_NONE;
	walker->walk.gap_site = 0;
}

/* What SystemTap embeds in its context for each side. Each probe starts uninitialized. */
struct stp_unwind_cache {
	enum { uwcache_uninitialized, uwcache_partial } state;
};

struct stp_unwind_context {
	struct {
		struct pt_regs regs;
	} info;
	struct sw_walker walker;
};

#endif
