/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The two forms of output. Both stream, since an overflowed stack has very many frames. */
#ifndef SW_SNAPSHOT_PRINT_H
#define SW_SNAPSHOT_PRINT_H

#include "snapshot/process.h"

/* One line of a stack. An inlined call shares all but `source` with the frame that holds it. */
struct sw_core_frame {
	unsigned number;
	sw_addr pc;
	unsigned mark;
	bool inlined;
	struct sw_source_frame source;
	const struct sw_core_object *object; /* or null */
	uint64_t file_offset;		     /* of the site */
};

struct sw_core_printer {
	void (*begin)(const struct sw_core_process *process);
	void (*begin_thread)(const struct sw_core_thread *thread, bool first);
	void (*frame)(const struct sw_cpu *cpu, const struct sw_core_frame *frame);
	/* `status` is what first went wrong and `stop` why the walk ended; both may be "complete".
	 */
	void (*end_thread)(const char *status, const char *stop);
	void (*end)(const struct sw_core_process *process); /* optional */
};

extern const struct sw_core_printer sw_core_text_printer, sw_core_json_printer;

#endif
