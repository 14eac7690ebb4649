/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "stack.h"

#include "../objects.h"
#include "../peek.h"
#include "../script.h"
#include "../stacks.h"
#include "../user/mappings.h"
#include "../user/page_cache.h"

static DEFINE_PER_CPU(struct sw_mixed_stack *, sw_mixed_stacks);

static struct sw_mixed_stack *sw_mixed_scratch(void)
{
	return this_cpu_read(sw_mixed_stacks);
}

/* A junk pointer must not lead us into a device's registers. */
static const struct sw_vma *sw_readable_range(struct sw_mixed_stack *mixed, sw_addr address)
{
	struct sw_vma *vma = mixed->ranges;

	for (unsigned left = min_t(unsigned, mixed->lookups, SW_REMEMBERED_RANGES); left;
	     left--, vma++)
		if (address - vma->start < vma->end - vma->start)
			return vma;
	vma = &mixed->ranges[mixed->lookups++ % SW_REMEMBERED_RANGES];
	if (sw_find_vma(address, vma, &SW_SHORT_PATIENCE) && !(vma->flags & (VM_IO | VM_PFNMAP)))
		return vma;
	vma->start = vma->end = 0;
	return NULL;
}

static noinline bool sw_read_any_bytes(struct sw_mixed_stack *mixed, sw_addr address, void *bytes,
				       unsigned size)
{
	const struct sw_vma *vma = sw_readable_range(mixed, address);
	struct address_space *space;

	if (!vma || !access_ok(SW_POINTER(address), size))
		return false;
	if (unlikely(size > vma->end - address))
		return sw_readable_range(mixed, vma->end) &&
		       !raw_copy_from_user(bytes, SW_POINTER(address), size);
	/* The interpreter's constants may be in a page that this process has never touched. */
	return !raw_copy_from_user(bytes, SW_POINTER(address), size) ||
	       (vma->file && SW_PEEK(&space, vma->file->f_mapping) &&
		sw_read_page_cache(space,
				   address - vma->start + ((u64)vma->page_offset << PAGE_SHIFT),
				   bytes, size));
}

/* Nearly every read is of a few words, near one of the last. */
static __always_inline sw_bool sw_read_interpreter(struct sw_memory *memory, sw_addr address,
						   void *bytes, unsigned size)
{
	struct sw_mixed_stack *mixed = container_of(memory, struct sw_mixed_stack, memory);
	const unsigned long __user *from = SW_POINTER(address);
	unsigned long *to = bytes;

	if (size % sizeof(long))
		return sw_read_any_bytes(mixed, address, bytes, size);
	for (const struct sw_vma *vma = mixed->ranges;
	     address < vma->start || address >= vma->end || size > vma->end - address;)
		if (++vma == mixed->ranges + SW_REMEMBERED_RANGES)
			return sw_read_any_bytes(mixed, address, bytes, size);
	if (!user_access_begin(from, size))
		return false;
	for (unsigned i = 0; i < size / sizeof(long); i++)
		unsafe_get_user(to[i], from + i, fault);
	user_access_end();
	return true;
fault:
	user_access_end();
	return sw_read_any_bytes(mixed, address, bytes, size);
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
		mixed->lookups = 0;
		for (unsigned i = 0; i < SW_REMEMBERED_RANGES; i++)
			mixed->ranges[i].start = mixed->ranges[i].end = 0;
		mixed->status =
			sw_python_frames(&mixed->memory, &mapping->object->python,
					 mapping->span->file_offset - mapping->span->address -
						 sw_offset_in_file(mapping, 0),
					 &native, &mixed->frames);
		return;
	}
}

static struct sw_mixed_stack *sw_take_mixed_stack(struct sw_walker *user)
{
	struct sw_mixed_stack *mixed = sw_mixed_scratch();

	mixed->frames.count = 0;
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
