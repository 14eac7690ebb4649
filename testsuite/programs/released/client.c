/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Uses every name of release 0.1's stapwind.h. Never change it to suit a later release. */
#include "../../unit/report.h"
#include "../library/jit.h"

#include <errno.h>
#include <stapwind.h>
#include <string.h>
#include <sys/mman.h>

#define MAX 32
#define FRAME __attribute__((noinline))
#define HAS_TYPE(name, type) \
	_Static_assert(__builtin_types_compatible_p(__typeof__(name), type), #name " has changed")

#if !defined(STAPWIND_H) || !defined(STAPWIND_API)
#error "a released macro is gone"
#endif

HAS_TYPE(stapwind_backtrace, int(void **, int));
HAS_TYPE(stapwind_backtrace_unchecked, int(void **, int));
HAS_TYPE(stapwind_walk,
	 int(const ucontext_t *, struct stapwind_frame *, int, unsigned, enum stapwind_stop *));
HAS_TYPE(stapwind_stop_text, const char *(enum stapwind_stop));
HAS_TYPE(stapwind_method_text, const char *(enum stapwind_method));
HAS_TYPE(stapwind_backtrace_id, uint32_t(void));
HAS_TYPE(stapwind_id_frames, int(uint32_t, void **, int, enum stapwind_stop *));
HAS_TYPE(stapwind_id_reserve, int(uint32_t));
HAS_TYPE(stapwind_register_stack, int(const void *, size_t));
HAS_TYPE(stapwind_unregister_stack, int(const void *));
HAS_TYPE(stapwind_register_code,
	 int(const void *, size_t, enum stapwind_format, const void *, size_t));
HAS_TYPE(stapwind_unregister_code, int(const void *));
HAS_TYPE(stapwind_catch, int(int));
HAS_TYPE(stapwind_catch_thread, int(void));

struct value {
	int constant, number;
	const char *text;
};

static const struct value stops[] = { { STAPWIND_STOP_COMPLETE, 1, "complete" },
				      { STAPWIND_STOP_DEPTH, 2, "depth limit" },
				      { STAPWIND_STOP_NO_DATA, 3, "no unwind data" },
				      { STAPWIND_STOP_UNSUPPORTED, 4, "unsupported rule" },
				      { STAPWIND_STOP_LOST_REGISTER, 5, "lost register" },
				      { STAPWIND_STOP_UNREADABLE, 6, "unreadable stack" },
				      { STAPWIND_STOP_NO_PROGRESS, 7, "no progress" },
				      { STAPWIND_STOP_BAD_RETURN, 8, "bad return address" },
				      { 0 } };

static const struct value methods[] = { { STAPWIND_METHOD_REGISTERS, 1, "registers" },
					{ STAPWIND_METHOD_TABLE, 2, "table" },
					{ STAPWIND_METHOD_INTERRUPT, 3, "interrupt" },
					{ STAPWIND_METHOD_CALL, 4, "call" },
					{ STAPWIND_METHOD_FRAME_POINTER, 5, "frame-pointer" },
					{ STAPWIND_METHOD_SNIFF, 6, "sniff" },
					{ 0 } };

static struct stapwind_frame frames[MAX];
static enum stapwind_stop stop;
static unsigned walk_flags;

static void check_constants(void)
{
	const struct value *value;

	for (value = stops; value->text; value++)
		check(value->text, value->constant == value->number &&
					   !strcmp(stapwind_stop_text(value->number), value->text));
	for (value = methods; value->text; value++)
		check(value->text,
		      value->constant == value->number &&
			      !strcmp(stapwind_method_text(value->number), value->text));
	check("other values are unknown", !strcmp(stapwind_stop_text(0), "unknown") &&
						  !strcmp(stapwind_method_text(0), "unknown"));
	check("the flags of a frame", STAPWIND_FRAME_EXACT_PC == 1 && STAPWIND_FRAME_INEXACT == 2);
	check("the flag of a walk", STAPWIND_WALK_GUESS == 1);
	check("formats", STAPWIND_FORMAT_EH_FRAME == 1 && STAPWIND_FORMAT_SFRAME == 2);
	check("the layout of a frame",
	      offsetof(struct stapwind_frame, pc) == 0 &&
		      offsetof(struct stapwind_frame, method) == sizeof(void *) &&
		      offsetof(struct stapwind_frame, flags) == sizeof(void *) + 4 &&
		      sizeof(struct stapwind_frame) == sizeof(void *) + 8 && sizeof(stop) == 4);
}

static FRAME void check_walks(void)
{
	void *pcs[MAX], *others[MAX], *caller = __builtin_return_address(0);
	int count = stapwind_backtrace(pcs, MAX);
	size_t callers_size = (count - 1) * sizeof(*pcs);

	check("stapwind_backtrace", count >= 4 && pcs[1] == caller);
	check("stapwind_backtrace_unchecked", stapwind_backtrace_unchecked(others, MAX) == count &&
						      !memcmp(pcs + 1, others + 1, callers_size));
	check("stapwind_walk", stapwind_walk(NULL, frames, MAX, 0, &stop) == count &&
				       stop == STAPWIND_STOP_COMPLETE && frames[1].pc == caller &&
				       frames[1].method == STAPWIND_METHOD_TABLE &&
				       !frames[1].flags);
	check("a short array",
	      stapwind_walk(NULL, frames, 2, 0, &stop) == 2 && stop == STAPWIND_STOP_DEPTH);
	check("an unknown flag", stapwind_walk(NULL, frames, MAX, 1U << 31, NULL) == -EINVAL);

	check("stapwind_id_reserve", !stapwind_id_reserve(1000));
	check("stapwind_backtrace_id and stapwind_id_frames",
	      stapwind_id_frames(stapwind_backtrace_id(), others, MAX, &stop) == count &&
		      stop == STAPWIND_STOP_COMPLETE && !memcmp(pcs + 1, others + 1, callers_size));
	check("an unknown id", stapwind_id_frames(999, others, MAX, NULL) == -ENOENT);
	check("reserving too late", stapwind_id_reserve(1000) == -EBUSY);
}

static void check_stacks(void)
{
	static char stack[65536];

	check("stapwind_register_stack", !stapwind_register_stack(stack, sizeof(stack)) &&
						 stapwind_register_stack(stack, 4096) == -EEXIST);
	check("stapwind_unregister_stack",
	      !stapwind_unregister_stack(stack) && stapwind_unregister_stack(stack) == -ENOENT);
}

static long walk(void)
{
	volatile long count = stapwind_walk(NULL, frames, MAX, walk_flags, &stop);

	return count;
}

static void check_generated_code(const char *name, enum stapwind_format format)
{
	struct jit_unit *unit = mmap(NULL, sizeof(*unit), PROT_READ | PROT_WRITE | PROT_EXEC,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	jit_function *code = (jit_function *)unit->code;

	jit_compile(unit, "f", walk, format);
	walk_flags = 0;
	check(name, !stapwind_register_code(unit->code, unit->code_size, format, unit->data,
					    unit->data_size) &&
			    code() > 2 && stop == STAPWIND_STOP_COMPLETE);
	check("stapwind_unregister_code", !stapwind_unregister_code(unit->code) && code() <= 2 &&
						  stop != STAPWIND_STOP_COMPLETE);
	walk_flags = STAPWIND_WALK_GUESS;
	check("a guess is marked", code() > 2 && frames[2].flags & STAPWIND_FRAME_INEXACT);
}

/* With an argument, it crashes after it has asked for a report. */
int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1) {
		if (stapwind_catch(1) || stapwind_catch_thread())
			return 1;
		__builtin_trap();
	}
	check_constants();
	check_walks();
	check_stacks();
	check_generated_code("stapwind_register_code, with .eh_frame", STAPWIND_FORMAT_EH_FRAME);
	check_generated_code("stapwind_register_code, with SFrame", STAPWIND_FORMAT_SFRAME);
	return 0;
}
