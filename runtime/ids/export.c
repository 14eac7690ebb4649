/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "export.h"

#include "../api.h"
#include "../build_id.h"
#include "../kernel/modules.h"
#include "../kernel/unexported.h"
#include "../mixed/stack.h"
#include "../objects.h"
#include "../script.h"
#include "../stacks.h"
#include "../symbolize.h"
#include "../user/mappings.h"
#include "ids.h"
#include "print.h"

/* Each side may add a root, and each frame a node and a unit. */
#define SW_NODES_A_SAMPLE (2 * SW_MAX_ID_DEPTH + 2)
#define SW_EXPORTED_NODES (32768 + SW_NODES_A_SAMPLE)
/* An id is the count of emptyings, then the CPU, then the node. */
#define SW_CPU_SHIFT 20
#define SW_EMPTYING_SHIFT 36
/* A unit is a node under this parent, which no stack has. */
#define SW_UNITS_PARENT U32_MAX

struct sw_export {
	struct sw_tree tree;
	u64 first_id;
	unsigned generation;
	u64 storage[];
};

static DEFINE_PER_CPU(struct sw_export *, sw_exports);

void sw_print_escaped(const char *text)
{
	char run[64];

	while (*text) {
		unsigned length = 0;

		while (length < sizeof(run) - 1 && (u8)text[length] >= ' ' && text[length] != '\\')
			length++;
		strscpy(run, text, length + 1);
		sw_stap_printf("%s", run);
		if (!length)
			sw_stap_printf("\\x%02x", (u8)*text);
		text += length ?: 1;
	}
}

static void sw_print_unit(u64 number, const struct sw_stored_frame *frame,
			  const struct sw_mapping *mapping)
{
	const char *kind = "user", *section = "-", *path = "-";
	const struct sw_object *object = NULL;
	struct sw_build_id id = {};
	u64 offset;

	if (frame->kind == SW_STORED_KERNEL) {
		kind = "kernel";
		object = sw_kernel_object;
		id = sw_kernel.id;
	} else if (frame->kind == SW_STORED_MODULE_SPAN) {
		kind = "module";
		object = &sw_objects[frame->index];
		section = object->table.strings + sw_stored_module_span(frame, &offset)->name;
	} else if (frame->kind == SW_STORED_MODULE_LOAD) {
		kind = "module";
		path = sw_module_loads[frame->index].name;
	} else if (frame->kind == SW_STORED_ADDRESS) {
		kind = "anonymous";
	} else if (mapping->file) {
		path = mapping->file->path;
		id = mapping->object ? sw_object_build_id(mapping->object) : mapping->file->id;
	}
	sw_stap_printf("unit %llu %s ", number, kind);
	if (object)
		id = sw_object_build_id(object);
	for (unsigned i = 0; i < id.size; i++)
		sw_stap_printf("%02x", id.bytes[i]);
	sw_stap_printf("%s %s ", id.size ? "" : "-", section);
	sw_print_escaped(object ? object->path : path);
	sw_stap_printf("\n");
}

/* `mapping` is null on the kernel's side, and outside code. */
static noinline void sw_print_node(struct sw_export *export, struct sw_walker *walker, u32 id,
				   const struct sw_mapping *mapping, unsigned long site)
{
	const struct sw_tree_node *node = &export->tree.nodes[id];
	const struct sw_stored_frame frame = sw_unpack_frame(node->frame);
	u64 offset = frame.offset, unit_key = sw_stored(frame.kind, frame.index, 0);
	struct sw_symbol_info info;
	u32 unit;

	if (frame.kind == SW_STORED_MODULE_SPAN) {
		sw_stored_module_span(&frame, &offset);
		unit_key |= frame.offset - offset;
	}
	unit = sw_tree_child(&export->tree, SW_UNITS_PARENT, unit_key);
	if (unit > id)
		sw_print_unit(export->first_id + unit, &frame, mapping);
	if (walker->side == SW_USER)
		sw_symbolize_user(mapping, site, 0, &info);
	else
		sw_symbolize_kernel(site, 0, walker->symbol, &info);
	sw_stap_printf("node %llu %llu %llu %llx %s ", export->first_id + id,
		       export->first_id + node->parent, export->first_id + unit, offset,
		       frame.mark & SW_MARK_INEXACT ? "inexact" : "exact");
	sw_print_escaped(info.symbol ?: "-");
	sw_stap_printf("\n");
}

/*
 * A file's place in the list serves as its number, as the tree is emptied before that is used
 * again.
 */
static u64 sw_user_frame_word(const struct sw_mapping *mapping, unsigned long site)
{
	if (!mapping || !(mapping->file || mapping->is_unlisted) ||
	    sw_offset_in_file(mapping, site) >> SW_INDEX_SHIFT)
		return sw_stored_address(site);
	return sw_stored(SW_STORED_USER, mapping->file ? mapping->file - sw_files + 1 : 0,
			 sw_offset_in_file(mapping, site));
}

static u32 sw_export_frame(struct sw_export *export, struct sw_walker *walker, u32 caller,
			   unsigned depth)
{
	const unsigned long site = sw_frame_site(walker->pcs[depth], walker->marks[depth]);
	const struct sw_mapping *mapping =
		walker->side == SW_USER ? sw_code_mapping(walker, site) : NULL;
	const u64 word = walker->side == SW_USER ? sw_user_frame_word(mapping, site)
						 : sw_stored_kernel_site(site);
	const u32 known = export->tree.used;
	const u32 id = sw_tree_child(&export->tree, caller,
				     word | (u64)(walker->marks[depth] & SW_MARK_INEXACT)
						     << SW_STORED_MARK_SHIFT);

	if (id > known)
		sw_print_node(export, walker, id, mapping, site);
	return id;
}

static u64 sw_hash_words(u64 hash, const u64 *words, unsigned size)
{
	for (unsigned i = 0; i <= size / sizeof(u64); i++)
		hash = rol64((hash ^ words[i]) * SW_GOLDEN_RATIO, 29) * SW_GOLDEN_RATIO;
	return hash;
}

static u64 sw_python_word_of(u64 hash)
{
	return sw_stored(SW_STORED_PYTHON, 0, hash >> (64 - SW_KIND_SHIFT));
}

/* The tree has only hashes, of 59 bits: the texts go to the reader. */
static noinline u32 sw_export_python(struct sw_export *export, struct sw_mixed_stack *mixed,
				     u32 caller, const struct sw_interpreted_frame *frame,
				     bool is_inexact)
{
	const u64 file = sw_hash_words(0, mixed->words,
				       sw_copy_mixed_text(mixed, &frame->file, mixed->file));
	const u64 all = sw_hash_words(file + 2ULL * frame->line + is_inexact,
				      mixed->words + SW_TEXT_ROOM / sizeof(u64),
				      sw_copy_mixed_text(mixed, &frame->name, mixed->name));
	const u32 known = export->tree.used,
		  id = sw_tree_child(&export->tree, caller, sw_python_word_of(all));
	const u32 unit =
		id > known ? sw_tree_child(&export->tree, SW_UNITS_PARENT, sw_python_word_of(file))
			   : 0;

	if (unit > id) {
		sw_stap_printf("unit %llu python - - ", export->first_id + unit);
		sw_print_escaped(mixed->file);
		sw_stap_printf("\n");
	}
	if (unit) {
		sw_stap_printf("node %llu %llu %llu %x %s ", export->first_id + id,
			       export->first_id + caller, export->first_id + unit, frame->line,
			       is_inexact ? "inexact" : "exact");
		sw_print_escaped(mixed->name);
		sw_stap_printf("\n");
	}
	return id;
}

u64 sw_export_stack(struct sw_walker *walker, bool is_mixed)
{
	struct sw_mixed_stack *mixed =
		SW_READS_INTERPRETERS && is_mixed ? sw_take_mixed_stack(walker, NULL) : NULL;
	struct sw_export *export = this_cpu_read(sw_exports);
	unsigned left = mixed ? mixed->frames.count : 0;
	const u32 known = export->tree.used;
	enum sw_stop status;
	u32 id;

	sw_take_stack(walker, SW_GUESSES);
	status = mixed ? sw_mixed_status(mixed, walker) : sw_stack_status(walker);
	if (status == SW_STOP_NO_STACK)
		return 0;
	id = sw_tree_child(&export->tree, 0, sw_stored(SW_STORED_ROOT, 0, status));
	if (id > known)
		sw_stap_printf("root %llu %s\n", export->first_id + id, sw_stop_text(status));
	for (unsigned depth = sw_frame_count(walker) + 1; depth--;) {
		const bool is_native = depth < sw_frame_count(walker);

		if (is_native)
			id = sw_export_frame(export, walker, id, depth);
		for (; left && mixed->items[left - 1].native_depth == depth; left--)
			id = sw_export_python(export, mixed, id, &mixed->items[left - 1],
					      is_native &&
						      (walker->marks[depth] & SW_MARK_INEXACT));
	}
	return export->first_id + id;
}

void sw_begin_export(unsigned losses)
{
	struct sw_export *export = this_cpu_read(sw_exports);
	const unsigned generation =
		atomic_read(&sw_kernel_generation) + READ_ONCE(sw_objects_generation) + losses;

	if (likely(export->generation == generation &&
		   export->tree.used + SW_NODES_A_SAMPLE <= SW_EXPORTED_NODES))
		return;
	export->generation = generation;
	export->first_id += BIT_ULL(SW_EMPTYING_SHIFT);
	if (export->tree.used)
		memset(export->storage, 0, sw_tree_storage_size(SW_EXPORTED_NODES));
	sw_tree_init(&export->tree, export->storage, SW_EXPORTED_NODES);
}

static int sw_export_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct sw_export *export = sw_stap_allocate_near(
			sizeof(*export) + sw_tree_storage_size(SW_EXPORTED_NODES), cpu);

		if (!export)
			return -ENOMEM;
		export->first_id = (u64)cpu << SW_CPU_SHIFT;
		sw_tree_init(&export->tree, export->storage, SW_EXPORTED_NODES);
		per_cpu(sw_exports, cpu) = export;
	}
	return 0;
}

static void sw_export_deinit(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		sw_stap_free(per_cpu(sw_exports, cpu));
		per_cpu(sw_exports, cpu) = NULL;
	}
}
