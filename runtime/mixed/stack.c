/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stack.h"

#include "../objects.h"
#include "../peek.h"
#include "../script.h"
#include "../stacks.h"
#include "../user/mappings.h"

static DEFINE_PER_CPU(struct sw_mixed_stack *, sw_mixed_stacks);

static struct sw_mixed_stack *sw_mixed_scratch(void)
{
	return this_cpu_read(sw_mixed_stacks);
}

static sw_addr sw_thread_pointer(void)
{
#if defined(CONFIG_X86_64)
	return current->thread.fsbase;
#elif defined(CONFIG_ARM64)
	return read_sysreg(tpidr_el0);
#else
	return 0;
#endif
}

static void sw_read_interpreted(struct sw_mixed_stack *mixed, struct sw_walker *user)
{
	const struct sw_native_stack native = { &user->frames, user->walk.stop == SW_STOP_COMPLETE,
						sw_thread_pointer() };

	for (unsigned depth = 0; depth < user->frames.count; depth++) {
		const struct sw_mapping *mapping =
			sw_code_mapping(user, sw_frame_site(user->pcs[depth], user->marks[depth]));

		if (!mapping || !mapping->span || !mapping->object->python.runtime)
			continue;
		sw_forget_readable_ranges(mixed);
		mixed->status =
			sw_python_frames(&mixed->memory, &mapping->object->python,
					 mapping->span->file_offset - mapping->span->address -
						 sw_offset_in_file(mapping, 0),
					 &native, &mixed->frames);
		return;
	}
}

static struct sw_mixed_stack *sw_take_mixed_stack(struct sw_walker *user,
						  sw_number_texts_fn *number_texts)
{
	struct sw_mixed_stack *mixed = sw_mixed_scratch();

	mixed->frames.count = 0;
	mixed->frames.memo = number_texts ? &mixed->memo : NULL;
	mixed->memo.number_texts = number_texts;
	mixed->memo.process = current->tgid * SW_GOLDEN_RATIO;
	mixed->status = SW_STOP_COMPLETE;
	user->frames.sps = mixed->sps;
	sw_take_stack(user, SW_GUESSES);
	pagefault_disable();
	if (IS_ENABLED(CONFIG_64BIT))
		sw_read_interpreted(mixed, user);
	pagefault_enable();
	/* The last native frame of a stack at its limit is not reported. */
	for (unsigned i = mixed->frames.count;
	     i && mixed->items[i - 1].native_depth > sw_frame_count(user); i--)
		mixed->items[i - 1].native_depth = sw_frame_count(user);
	return mixed;
}

static enum sw_stop sw_mixed_status(const struct sw_mixed_stack *mixed,
				    const struct sw_walker *user)
{
	return sw_stack_status(user) == SW_STOP_COMPLETE ? mixed->status : sw_stack_status(user);
}

static unsigned sw_copy_mixed_text(struct sw_mixed_stack *mixed, const struct sw_remote_text *text,
				   char *out)
{
	unsigned size;

	pagefault_disable();
	size = sw_read_remote_text(&mixed->memory, text, out);
	pagefault_enable();
	if (unlikely(!size))
		out[size++] = '?';
	return size;
}

static unsigned sw_format_interpreted(struct sw_mixed_stack *mixed, const char *name,
				      const char *file, u32 line, bool is_inexact, bool is_folded)
{
	const char *mark = is_inexact ? " (inexact)" : "";
	const unsigned size =
		is_folded ? scnprintf(mixed->line, sizeof(mixed->line), "%s (%s)%s", name,
				      kbasename(file), mark)
			  : scnprintf(mixed->line, sizeof(mixed->line), " python : %s at %s:%u%s",
				      name, file, line, mark);

	/* A name may be any text, and must not pass for another line or frame. */
	for (char *at = mixed->line; *at; at++)
		if ((u8)*at < ' ' || (is_folded && *at == ';'))
			*at = '?';
	mixed->line[size] = '\n';
	return size + !is_folded;
}

static int sw_mixed_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct sw_mixed_stack *mixed = sw_stap_allocate_near(sizeof(*mixed), cpu);

		if (!mixed)
			return -ENOMEM;
		mixed->frames = (struct sw_interpreted_frames){ .items = mixed->items,
								.capacity = MAXBACKTRACE };
		per_cpu(sw_mixed_stacks, cpu) = mixed;
	}
	return 0;
}

static void sw_mixed_deinit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		sw_stap_free(per_cpu(sw_mixed_stacks, cpu));
		per_cpu(sw_mixed_stacks, cpu) = NULL;
	}
}
