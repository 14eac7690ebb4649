/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/preload/sites.h"

#include "calls/preload/objects.h"
#include "lib/process/image.h"

#define MAX_PROBES 64
/* Where the interrupted pc is, from the sp of a signal trampoline. */
#define SIGNAL_PC (offsetof(ucontext_t, uc_mcontext) + SW_CONTEXT_PC)
#define OBJECT_BITS ((sw_u64)SW_CALLS_OBJECT_MASK << SW_CALLS_OBJECT_SHIFT)
/* Marks an entry that is being written. It cannot be mistaken for an address. */
#define CLAIMED OBJECT_BITS

struct sw_calls_site sw_calls_sites[SW_CALLS_SITES];

static struct sw_calls_site *probe(sw_addr pc, unsigned number)
{
	return sw_calls_site_home(pc + 4ULL * number * number);
}

const struct sw_calls_site *sw_calls_search_sites(sw_u64 pc)
{
	for (unsigned number = 0; number < MAX_PROBES; number++) {
		const struct sw_calls_site *site = probe(pc, number);
		sw_u64 frame = __atomic_load_n(&site->frame, __ATOMIC_ACQUIRE);
		unsigned object = sw_calls_object_of(frame);

		if (!frame)
			break;
		if ((frame & ~OBJECT_BITS) == pc &&
		    (object == SW_CALLS_NEVER_UNLOADED ||
		     sw_calls_object_is_at(object, sw_calls_code_of(pc))))
			return site;
	}
	return NULL;
}

/* False if the site has no FDE. */
static SW_NOINLINE bool decode(struct sw_calls_site *site)
{
	sw_addr code = sw_calls_code_of(site->frame);
	struct sw_image_data data;
	struct sw_image image;
	struct sw_cfi_fde fde;
	struct sw_rule rule;
	sw_compact_rule compact;

	if (!sw_image_at(code, &image) || !sw_image_read_headers(&image))
		return false;
	sw_image_find_data(&image, &data);
	if (!data.eh_frame.bytes || !sw_cfi_find_fde(&data.eh_frame, &data.index, code, &fde))
		return false;
	sw_cfi_find_rule(&data.eh_frame, &data.index, code, &rule);
	compact = sw_make_compact(sw_native_cpu(), SW_NATIVE_FP, &rule, SW_METHOD_TABLE);
	if (!(compact & SW_COMPACT_ORDINARY))
		return true;
	site->rule = compact;
	site->function = fde.start;
	return true;
}

static void publish(const struct sw_calls_site *new)
{
	for (unsigned number = 0; number < MAX_PROBES; number++) {
		struct sw_calls_site *site = probe(new->frame, number);
		sw_u64 none = 0;

		if (!__atomic_compare_exchange_n(&site->frame, &none, CLAIMED, false,
						 __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			continue;
		site->rule = new->rule;
		site->function = new->function;
		site->is_pushed_without_call = new->is_pushed_without_call;
		__atomic_store_n(&site->frame, new->frame, __ATOMIC_RELEASE);
		return;
	}
}

/* The library has checked these frames, and its marks show which are unusual. */
sw_u64 sw_calls_learn_site(const struct stapwind_frame *frames, int index, int count,
			   enum stapwind_stop stop)
{
	const struct stapwind_frame *frame = &frames[index];
	bool is_interrupted = frame->method == STAPWIND_METHOD_INTERRUPT;
	sw_u64 pc = (uintptr_t)frame->pc | (is_interrupted ? SW_CALLS_EXACT_PC : 0);
	const struct sw_calls_site *known = sw_calls_site(pc);
	struct sw_calls_site site = { .frame = pc };
	bool is_last = index + 1 == count;
	unsigned object;

	if (known)
		return sw_calls_site_frame(known);
	site.is_pushed_without_call = !is_interrupted && (frame->flags & STAPWIND_FRAME_EXACT_PC);
	object = sw_calls_object_at(sw_calls_code_of(sw_calls_site_frame(&site)));
	site.frame |= (sw_u64)object << SW_CALLS_OBJECT_SHIFT;
	if (is_last && stop == STAPWIND_STOP_COMPLETE)
		site.rule = sw_special_rule(SW_SPECIAL_END, 0);
	else if (site.is_pushed_without_call && !is_last &&
		 frame[1].method == STAPWIND_METHOD_INTERRUPT)
		site.rule = sw_special_rule(SW_SPECIAL_SIGRETURN, SIGNAL_PC / SW_WORD_SIZE);
	else if ((site.is_pushed_without_call || !decode(&site)) && is_last &&
		 stop == STAPWIND_STOP_NO_DATA) /* with an FDE, it is the caller that lacks data */
		site.rule = sw_special_rule(SW_SPECIAL_NO_DATA, 0);
	if (object != SW_CALLS_NO_OBJECT)
		publish(&site);
	return sw_calls_site_frame(&site);
}
