/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "print.h"

#include "../kernel/modules.h"
#include "../kernel/unexported.h"
#include "../stap/format.h"
#include "units.h"

static const struct sw_span *sw_stored_module_span(const struct sw_stored_frame *frame, u64 *offset)
{
	*offset = frame->offset & (BIT(SW_SPAN_SHIFT) - 1);
	return &sw_objects[frame->index].table.spans[frame->offset >> SW_SPAN_SHIFT];
}

static void sw_symbolize_stored(struct context *c, u32 id, struct sw_symbol_info *info)
{
	const struct sw_stored_frame stored = sw_frame_of_id(id), *frame = &stored;
	unsigned past = !(frame->mark & SW_MARK_EXACT_PC);
	char *name = c->uwcontext_kernel.walker.symbol;
	const struct sw_module_load *load;
	const struct sw_object *object;
	const struct sw_span *span;
	u64 offset;

	*info = (struct sw_symbol_info){};
	switch (frame->kind) {
	case SW_STORED_KERNEL:
		sw_symbolize_kernel(sw_kernel.text.start + frame->offset, past, name, info);
		break;
	case SW_STORED_MODULE_SPAN:
		object = &sw_objects[frame->index];
		span = sw_stored_module_span(frame, &offset);
		*info = (struct sw_symbol_info){ object->name, offset + past, span->size };
		sw_symbolize_in_table(&object->table, span, offset, past, info);
		break;
	case SW_STORED_MODULE_LOAD:
		load = &sw_module_loads[frame->index];
		*info = (struct sw_symbol_info){ load->name, frame->offset + past,
						 load->text.size };
		if (READ_ONCE(load->module))
			sw_symbolize_kernel(load->text.start + frame->offset, past, name, info);
		break;
	case SW_STORED_USER:
		sw_symbolize_in_unit(id, frame, info);
		break;
	default:
		/* Generated code gets no name, as other code may be at its address by now. */
		break;
	}
}

static void sw_print_stored_frame(struct context *c, u32 id, bool folded)
{
	struct sw_stored_frame frame = sw_frame_of_id(id);
	int flags =
		folded ? _STP_SYM_SYMBOL : _STP_SYM_PRE_SPACE | _STP_SYM_SYMBOL | _STP_SYM_NEWLINE;
	struct sw_symbol_info info;

	sw_symbolize_stored(c, id, &info);
	if (!info.symbol)
		flags |= _STP_SYM_OFFSET;
	else if (!folded)
		flags |= _STP_SYM_DATA | _STP_SYM_FILENAME | _STP_SYM_LINENUMBER;
	if (frame.mark & SW_MARK_INEXACT)
		flags |= _STP_SYM_INEXACT;
	sw_format_symbol(NULL, 0, frame.offset + !(frame.mark & SW_MARK_EXACT_PC), flags, &info);
}

static void sw_script_print_id(struct context *c, long id)
{
	const u32 *path;
	int depth = sw_id_path(c, id, &path);

	for (int i = 0; i < depth; i++)
		sw_print_stored_frame(c, path[i], false);
	if (depth <= 0)
		_stp_printf("<%s>\n", sw_script_id_status(c, id));
}

static void sw_script_print_id_folded(struct context *c, long id)
{
	const u32 *path;
	int depth = sw_id_path(c, id, &path);

	for (int i = depth - 1; i >= 0; i--) {
		sw_print_stored_frame(c, path[i], true);
		if (i)
			_stp_print(";");
	}
	if (depth <= 0)
		_stp_printf("[%s]", sw_script_id_status(c, id));
}
