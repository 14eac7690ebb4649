/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "print.h"

#include "../kernel/modules.h"
#include "../kernel/unexported.h"
#include "../mixed/names.h"
#include "../script.h"
#include "../text/format.h"
#include "units.h"

static const struct sw_span *sw_stored_module_span(const struct sw_stored_frame *frame, u64 *offset)
{
	*offset = frame->offset & (BIT(SW_SPAN_SHIFT) - 1);
	return &sw_objects[frame->index].table.spans[frame->offset >> SW_SPAN_SHIFT];
}

static void sw_symbolize_stored(struct sw_walker *scratch, u32 id, struct sw_symbol_info *info)
{
	const struct sw_stored_frame stored = sw_frame_of_id(id), *frame = &stored;
	unsigned past = !(frame->mark & SW_MARK_EXACT_PC);
	char *name = scratch->symbol;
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
		*info = (struct sw_symbol_info){ object->name, object->name, offset + past,
						 span->size };
		sw_symbolize_in_table(&object->table, span, offset, past, info);
		break;
	case SW_STORED_MODULE_LOAD:
		load = &sw_module_loads[frame->index];
		*info = (struct sw_symbol_info){ load->name, load->name, frame->offset + past,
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

static noinline const struct sw_line *sw_make_stored_line(struct sw_walker *scratch,
							  struct sw_line_cache *cache,
							  struct sw_line_key key, u32 id, int flags)
{
	struct sw_symbol_info info;

	sw_symbolize_stored(scratch, id, &info);
	if (!info.symbol)
		flags |= _STP_SYM_OFFSET;
	else if (flags & _STP_SYM_NEWLINE)
		flags |= _STP_SYM_DATA | _STP_SYM_FILENAME | _STP_SYM_LINENUMBER;
	if (sw_frame_of_id(id).mark & SW_MARK_INEXACT)
		flags |= _STP_SYM_INEXACT;
	/* A frame without a name may get one when its table arrives. */
	return sw_make_line(cache, key, flags, &info, info.symbol);
}

static noinline void sw_print_stored_python(const struct sw_stored_frame *frame, bool folded)
{
	struct sw_mixed_stack *mixed = sw_mixed_scratch();
	const char *name = sw_recall_interpreted_name(mixed, frame->index);
	const unsigned size = sw_format_interpreted(mixed, name, mixed->file, frame->offset,
						    frame->mark & SW_MARK_INEXACT, folded);
	char *room = sw_stap_reserve(size);

	if (room)
		memcpy(room, mixed->line, size);
}

/* Needs sw_stap_lock_printing. */
static void sw_print_stored_frame(struct sw_walker *scratch, u32 id, bool folded)
{
	const int flags =
		folded ? _STP_SYM_SYMBOL : _STP_SYM_PRE_SPACE | _STP_SYM_SYMBOL | _STP_SYM_NEWLINE;
	const struct sw_line_key key =
		sw_line_key(SW_LINE_STORED, sw_ids.nodes[id].frame, 0, flags);
	const struct sw_stored_frame frame = sw_frame_of_id(id);
	struct sw_line_cache *cache = sw_lines();

	if (SW_READS_INTERPRETERS && unlikely(frame.kind == SW_STORED_PYTHON))
		return sw_print_stored_python(&frame, folded);
	sw_print_line(cache,
		      sw_find_line(cache, key)
			      ?: sw_make_stored_line(scratch, cache, key, id, flags),
		      frame.offset + !(frame.mark & SW_MARK_EXACT_PC), flags);
}

void sw_print_id(struct sw_walker *scratch, long id)
{
	const u32 *path;
	const int depth = sw_id_path(scratch, id, &path);
	unsigned long interrupts;

	if (depth <= 0) {
		sw_stap_printf("<%s>\n", sw_id_status(scratch, id));
	} else if (sw_stap_lock_printing(&interrupts)) {
		for (int i = 0; i < depth; i++)
			sw_print_stored_frame(scratch, path[i], false);
		sw_stap_unlock_printing(&interrupts);
	}
}

void sw_print_id_folded(struct sw_walker *scratch, long id)
{
	const u32 *path;
	const int depth = sw_id_path(scratch, id, &path);
	unsigned long interrupts;

	if (depth <= 0) {
		sw_stap_printf("[%s]", sw_id_status(scratch, id));
	} else if (sw_stap_lock_printing(&interrupts)) {
		for (int i = depth - 1; i >= 0; i--) {
			char *separator;

			sw_print_stored_frame(scratch, path[i], true);
			separator = i ? sw_stap_reserve(1) : NULL;
			if (separator)
				*separator = ';';
		}
		sw_stap_unlock_printing(&interrupts);
	}
}
