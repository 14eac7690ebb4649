/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* A stopped process: its registers, memory and objects, and walks of its stack. */
#ifndef TEST_TRACEE_H
#define TEST_TRACEE_H

#include <stdbool.h>
#include <sys/types.h>

#include "runtime/unwind/table/table.h"
#include "runtime/unwind/walk.h"

#define MAX_DEPTH 512
#define MAX_OBJECTS 64
#define ALL_OBJECTS (~0ULL)

struct object {
	char *path;
	const char *name;
	struct sw_table table;
};

struct mapping {
	struct sw_range range;
	sw_u64 file_offset;
	bool writable, executable;
	struct object *object; /* null unless this is code with a table */
	const struct sw_span *span;
};

struct stack {
	sw_addr pcs[MAX_DEPTH];
	sw_addr sps[MAX_DEPTH]; /* 0 where it is not known */
	sw_u8 marks[MAX_DEPTH];
	unsigned count;
	enum sw_stop status;
	unsigned guess_work;
};

struct walk_options {
	bool cached, may_guess;
	sw_u64 hidden; /* a bit for each object whose table the walk is not to see */
};

extern struct tracee {
	pid_t pid;
	bool is_emulated; /* then `pid` is qemu-user, which has the program's address 0 at `base` */
	sw_addr base;
	const struct sw_cpu *cpu;
	struct sw_registers registers;
	struct object objects[MAX_OBJECTS];
	unsigned object_count;
} tracee;

/* For x86, under ptrace. Leaves the program stopped on its first instruction, with its output
 * thrown away. */
void tracee_start(char **command);
/* Takes PTRACE_CONT or PTRACE_SINGLESTEP. */
void tracee_resume(int request, int signal);
/* The signal that stopped it, or 0 if it has exited with success. */
int tracee_wait(void);
void tracee_run_to_entry(void);

void tracee_stay_on_this_cpu(void);
/* From the auxiliary vector, while sp is as the kernel set it. */
sw_addr tracee_entry_point(void);
void tracee_read_maps(void);
/* The program has run. */
void tracee_forget_memory(void);
bool tracee_read(sw_addr address, void *bytes, unsigned size);
sw_addr tracee_word(sw_addr address);
const struct mapping *tracee_mapping(sw_addr address);

void tracee_walk(struct walk_options options, struct stack *stack);
void tracee_forget_rules(void);

static inline sw_addr tracee_sp(void)
{
	return tracee.registers.values[tracee.cpu->sp];
}

static inline sw_addr span_offset(const struct mapping *mapping, sw_addr address)
{
	return address - mapping->range.start + mapping->file_offset - mapping->span->file_offset;
}

/* "object:symbol", or "object:?". The text lasts until the next call. */
const char *place_name(sw_addr site);
void print_stack(const char *title, const struct stack *stack);

#endif
