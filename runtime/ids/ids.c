/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "ids.h"

#include "../kernel/module_identity.h"
#include "../kernel/modules.h"
#include "../mixed/names.h"
#include "../objects.h"
#include "../peek.h"
#include "../script.h"
#include "../user/files.h"
#include "../user/mappings.h"
#include "../warnings.h"
#include "units.h"

/* Each of these addresses follows a site, and plus `bias` is that site's stored form. */
struct sw_stored_range {
	struct sw_range returns;
	u64 bias;
};

static struct sw_stored_range sw_range_stored_as(struct sw_range loaded, u64 start)
{
	return (struct sw_stored_range){ { loaded.start + 1, loaded.size },
					 start - loaded.start - 1 };
}

static struct sw_stored_range sw_bare_address(u64 site)
{
	return sw_range_stored_as((struct sw_range){ site, 1 }, sw_stored_address(site));
}

static noinline struct sw_stored_range sw_kernel_stored_range(unsigned long address)
{
	struct sw_module_load *load;
	struct sw_kernel_site site;

	if (sw_range_has(sw_kernel_image, address, 1))
		return sw_range_stored_as(sw_kernel_image, sw_stored(SW_STORED_KERNEL, 0, 0));
	load = sw_load_of(sw_module_at(address));
	if (load && sw_find_kernel_site(load->object, address, &site) &&
	    site.span->size < BIT(SW_SPAN_SHIFT))
		return sw_range_stored_as(
			(struct sw_range){ address - site.offset, site.span->size },
			sw_stored(SW_STORED_MODULE_SPAN, site.object - sw_objects,
				  (u64)(site.span - site.object->table.spans) << SW_SPAN_SHIFT));
	if (!load || !sw_range_has(load->text, address, 1))
		return sw_bare_address(address);
	WRITE_ONCE(load->has_ids, true);
	return sw_range_stored_as(load->text,
				  sw_stored(SW_STORED_MODULE_LOAD, load - sw_module_loads, 0));
}

static u64 sw_stored_kernel_site(unsigned long site)
{
	return site + 1ULL + sw_kernel_stored_range(site).bias;
}

static struct sw_stored_range sw_user_stored_range(struct sw_walker *walker, unsigned long site)
{
	const struct sw_mapping *mapping = sw_code_mapping(walker, site);

	if (!mapping || !(mapping->file || mapping->is_unlisted) ||
	    (mapping->file_offset + mapping->loaded.size) >> SW_INDEX_SHIFT)
		return sw_bare_address(site);
	return sw_range_stored_as(mapping->loaded, sw_stored(SW_STORED_USER, sw_unit_of(mapping),
							     mapping->file_offset));
}

static noinline u64 sw_store_any_frame(struct sw_walker *walker, enum sw_side side, long depth,
				       struct sw_stored_range *range)
{
	const u64 mark = walker->marks[depth] & SW_STORED_MARKS;
	const unsigned long site = sw_frame_site(walker->pcs[depth], mark);

	if (!sw_range_has(range->returns, site + 1ULL, 1))
		*range = side == SW_USER ? sw_user_stored_range(walker, site)
					 : sw_kernel_stored_range(site);
	return (site + 1ULL + range->bias) | mark << SW_STORED_MARK_SHIFT;
}

/* Nearly every frame is a return address, in the same code as its caller. */
static __always_inline u64 sw_store_frame(struct sw_walker *walker, enum sw_side side, long depth,
					  struct sw_stored_range *range)
{
	const sw_addr pc = walker->pcs[depth];

	if (unlikely(walker->marks[depth] & SW_STORED_MARKS) ||
	    unlikely(!sw_range_has(range->returns, pc, 1)))
		return sw_store_any_frame(walker, side, depth, range);
	return pc + range->bias;
}

/*
 * Successive stacks share their outer frames, so the last one's ids serve as far as they match.
 * This spares hashing, not walking: 33 instructions a frame against 39 in `./dev bench probe`.
 */
static noinline u32 sw_id_of_frames(struct sw_walker *walker, enum sw_side side, u32 id)
{
	/* A copy, which stores to the path cannot seem to change. */
	const struct sw_tree tree = { sw_ids.nodes, sw_ids.buckets,
				      .bucket_shift = sw_ids.bucket_shift };
	long depth = (long)sw_frame_count(walker) - 1;
	struct sw_stored_range range = {};
	u32 *last = walker->id_path;

	for (; depth >= 0; depth--, last++) {
		if (tree.nodes[*last].parent != id ||
		    tree.nodes[*last].frame != sw_store_frame(walker, side, depth, &range))
			break;
		id = *last;
	}
	for (; depth >= 0; depth--) {
		const u64 frame = sw_store_frame(walker, side, depth, &range);
		u32 child = sw_tree_find(&tree, id, frame);

		if (unlikely(!child) && !(child = sw_tree_insert(&sw_ids, id, frame)))
			return 0;
		*last++ = id = child;
	}
	return id;
}

static u32 sw_checked_id(u32 id)
{
	static int warned;

	if (unlikely(!id) && sw_is_first_warning(&warned))
		sw_stap_warn(
			"stapwind: stack ids have run out, so new stacks get id 0; raise -DSTAPWIND_MAX_IDS from %d",
			STAPWIND_MAX_IDS);
	return id;
}

u32 sw_stack_id(struct sw_walker *walker)
{
	u32 id;

	sw_take_stack(walker, SW_GUESSES);
	id = sw_tree_child(&sw_ids, 0, sw_stored(SW_STORED_ROOT, 0, sw_stack_status(walker)));
	return sw_checked_id(likely(id) ? sw_id_of_frames(walker, walker->side, id) : 0);
}

#if SW_READS_INTERPRETERS
static noinline u32 sw_id_of_mixed_frames(const struct sw_mixed_stack *mixed,
					  struct sw_walker *user, u32 id)
{
	const struct sw_interpreted_frame *frame = mixed->items + mixed->frames.count;
	struct sw_stored_range range = {};

	for (long depth = sw_frame_count(user); id && depth >= 0; depth--) {
		const bool is_native = depth < sw_frame_count(user);
		const u64 mark = is_native ? user->marks[depth] & SW_MARK_INEXACT : 0;

		if (is_native)
			id = sw_tree_child(&sw_ids, id,
					   sw_store_frame(user, SW_USER, depth, &range));
		for (; id && frame > mixed->items && frame[-1].native_depth == depth; frame--) {
			if (unlikely(!frame[-1].number)) {
				WRITE_ONCE(sw_ids.refusals, sw_ids.refusals + 1);
				return 0;
			}
			id = sw_tree_child(
				&sw_ids, id,
				sw_stored(SW_STORED_PYTHON, frame[-1].number, frame[-1].line) |
					mark << SW_STORED_MARK_SHIFT);
		}
	}
	return id;
}

u32 sw_mixed_stack_id(struct sw_walker *kernel, struct sw_walker *user)
{
	struct sw_mixed_stack *mixed = sw_take_mixed_stack(user, sw_keep_interpreted_name);
	enum sw_stop status = sw_mixed_status(mixed, user);
	u32 id;

	sw_take_stack(kernel, SW_GUESSES);
	if (status == SW_STOP_NO_STACK ||
	    (status == SW_STOP_COMPLETE && sw_stack_status(kernel) != SW_STOP_NO_STACK))
		status = sw_stack_status(kernel);
	id = sw_id_of_mixed_frames(mixed, user,
				   sw_tree_child(&sw_ids, 0, sw_stored(SW_STORED_ROOT, 0, status)));
	return sw_checked_id(id ? sw_id_of_frames(kernel, SW_KERNEL, id) : 0);
}
#endif

unsigned sw_refused_ids(void)
{
	return READ_ONCE(sw_ids.refusals);
}

static int sw_id_path(struct sw_walker *scratch, long id, const u32 **path)
{
	u32 *ids = scratch->id_path;
	int depth = 0;

	if (!sw_tree_node(&sw_ids, id))
		return -1;
	for (ids[0] = id; sw_ids.nodes[ids[depth]].parent && depth < SW_MAX_ID_DEPTH; depth++)
		ids[depth + 1] = sw_ids.nodes[ids[depth]].parent;
	*path = ids;
	return depth;
}

long sw_id_depth(struct sw_walker *scratch, long id)
{
	const u32 *path;

	return max(sw_id_path(scratch, id, &path), 0);
}

long sw_id_parent(struct sw_walker *scratch, long id)
{
	const u32 *path;

	return sw_id_path(scratch, id, &path) > 1 ? path[1] : 0;
}

const char *sw_id_status(struct sw_walker *scratch, long id)
{
	const u32 *path;
	int depth = sw_id_path(scratch, id, &path);

	if (depth < 0)
		return id ? "unknown id" : "ids full";
	return sw_stop_text(sw_frame_of_id(path[depth]).offset);
}

static int sw_ids_init(void)
{
	void *storage = sw_stap_allocate(sw_tree_storage_size(STAPWIND_MAX_IDS));

	if (!storage)
		return -ENOMEM;
	sw_tree_init(&sw_ids, storage, STAPWIND_MAX_IDS);
	return sw_units_init();
}

static void sw_ids_deinit(void)
{
	if (sw_ids.refusals)
		sw_stap_warn("stapwind: %u stacks got no id", sw_ids.refusals);
	sw_units_deinit();
	sw_stap_free(sw_ids.nodes);
	sw_ids = (struct sw_tree){};
}
