/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Gets the names of sampled processes' generated code, and arranges for there to be some. */
#ifndef SW_PROFILE_SOURCES_JIT_H
#define SW_PROFILE_SOURCES_JIT_H

#include "objfile/jit_names.h"

#define SW_JAVA_FRAME_FLAG "-XX:+PreserveFramePointer"
#define SW_JAVA_NAME_FLAGS "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
#define SW_NODE_NAME_FLAGS "--perf-basic-prof --interpreted-frames-native-stack"

struct sw_jit_process {
	char *dump_path; /* of the jitdump that it was seen to map, or null */
	bool has_names;
	struct sw_jit_names names;
};

/* All zeroes is empty. */
struct sw_jit_processes {
	bool asks_jvms; /* to write their maps */
	struct sw_interner pids;
	SW_VECTOR(struct sw_jit_process) all; /* for each of those */
};

void sw_jit_processes_deinit(struct sw_jit_processes *processes);

void sw_note_jitdump(struct sw_jit_processes *processes, uint32_t pid, const char *path);
bool sw_has_jitdump(const struct sw_jit_processes *processes, uint32_t pid);

/* Reads them once. An offline process does not run here now, and has its files below `sysroot`. */
const struct sw_jit_names *sw_jit_names_of(struct sw_jit_processes *processes, uint32_t pid,
					   bool is_offline, const char *sysroot);

/* So that the names of code that has been compiled since are read. */
void sw_forget_jit_names(struct sw_jit_processes *processes);

/*
 * Sets the environment so that each JVM and node that is started keeps frame pointers and lists its
 * names. Gives the words to run in place of the command's; the caller frees the array.
 */
char **sw_prepare_jit_command(char **command);

#endif
