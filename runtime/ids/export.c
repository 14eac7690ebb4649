/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "export.h"

#include "../build_id.h"
#include "../kernel/modules.h"
#include "../kernel/unexported.h"
#include "../objects.h"
#include "../script.h"
#include "../symbolize.h"
#include "../walker.h"
#include "ids.h"
#include "print.h"
#include "units.h"

#define SW_MAX_EXPORTED_SECTIONS 8192

static struct sw_export {
	struct sw_tree units; /* numbers each object or module section as it is first written */
	unsigned long written[BITS_TO_LONGS(STAPWIND_MAX_IDS + 1)];
	u64 unit_storage[];
} * sw_export;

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

static void sw_export_unit(u32 number, const struct sw_stored_frame *frame)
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
	} else {
		path = sw_describe_unit(frame->index, &id);
	}
	sw_stap_printf("unit %u %s ", number, kind);
	if (object)
		id = sw_object_build_id(object);
	for (unsigned i = 0; i < id.size; i++)
		sw_stap_printf("%02x", id.bytes[i]);
	sw_stap_printf("%s %s ", id.size ? "" : "-", section);
	sw_print_escaped(object ? object->path : path);
	sw_stap_printf("\n");
}

static void sw_export_node(struct sw_walker *scratch, u32 id)
{
	const struct sw_tree_node *node = &sw_ids.nodes[id];
	struct sw_stored_frame frame = sw_frame_of_id(id);
	u32 known_units = sw_export->units.used, unit;
	u64 offset = frame.offset, span = 0;
	struct sw_symbol_info info;

	if (frame.kind == SW_STORED_ROOT) {
		sw_stap_printf("root %u %s\n", id, sw_stop_text(frame.offset));
		return;
	}
	if (frame.kind == SW_STORED_MODULE_SPAN)
		span = (unsigned long)sw_stored_module_span(&frame, &offset);
	unit = sw_tree_child(&sw_export->units, frame.index << 3 | frame.kind, span);
	if (unit > known_units)
		sw_export_unit(unit, &frame);
	sw_symbolize_stored(scratch, id, &info);
	sw_stap_printf("node %u %u %u %llx %s ", id, node->parent, unit, offset,
		       frame.mark & SW_MARK_INEXACT ? "inexact" : "exact");
	sw_print_escaped(info.symbol ?: "-");
	sw_stap_printf("\n");
}

void sw_export_id(struct sw_walker *scratch, long id)
{
	const u32 *path;

	for (int i = sw_id_path(scratch, id, &path); i >= 0; i--)
		if (!__test_and_set_bit(path[i], sw_export->written))
			sw_export_node(scratch, path[i]);
}

static int sw_export_init(void)
{
	/* Besides user code, there are the kernel, module loads and sections of modules. */
	u32 units = SW_MAX_ID_UNITS + SW_MAX_MODULE_LOADS + SW_MAX_EXPORTED_SECTIONS;

	sw_export = sw_stap_allocate(sizeof(*sw_export) + sw_tree_storage_size(units));
	if (!sw_export)
		return -ENOMEM;
	sw_tree_init(&sw_export->units, sw_export->unit_storage, units);
	return 0;
}

static void sw_export_deinit(void)
{
	sw_stap_free(sw_export);
	sw_export = NULL;
}
