/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/perf/kernel.h"

#include "formats/cursor.h"
#include "objfile/debug_file.h"
#include "util/message.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define IMAGE_PREFIX "[kernel.kallsyms]"
#define LARGEST_FUNCTION (1U << 20)

void sw_sampled_kernel_deinit(struct sw_sampled_kernel *kernel)
{
	free(kernel->symbols.items);
	free(kernel->parts.items);
	free(kernel->part_list.items);
	sw_interner_deinit(&kernel->names);
}

/* A null name is the kernel's image. */
static void add_part(struct sw_sampled_kernel *kernel, const char *name, uint64_t start,
		     uint64_t end)
{
	sw_range_index_add(&kernel->parts, start, end, name != NULL, kernel->part_list.count);
	*SW_PUSH(kernel->part_list) =
		(struct sw_kernel_part){ sw_recorded_text(kernel->recording, name), start, 0 };
}

void sw_note_kernel_mapping(struct sw_sampled_kernel *kernel, const char *name, uint64_t start,
			    uint64_t size, uint64_t anchor_address)
{
	if (kernel->is_ready)
		return;
	if (strncmp(name, IMAGE_PREFIX, strlen(IMAGE_PREFIX)) != 0) {
		add_part(kernel, name, start, start + size);
	} else if (anchor_address && !kernel->anchor) {
		kernel->anchor = sw_recorded_text(kernel->recording, name + strlen(IMAGE_PREFIX));
		kernel->anchor_address = anchor_address;
		add_part(kernel, NULL, anchor_address, start + size);
	}
}

static char *running_build_id(void)
{
	FILE *file = fopen("/sys/kernel/notes", "re");
	unsigned char notes[4096];
	struct sw_cursor cursor =
		sw_cursor_over(notes, file ? fread(notes, 1, sizeof(notes), file) : 0);

	if (file)
		fclose(file);
	while (sw_cursor_left(&cursor)) {
		const uint64_t owner_size = sw_cursor_u32(&cursor), size = sw_cursor_u32(&cursor);
		const uint32_t type = sw_cursor_u32(&cursor);
		const sw_u8 *owner = sw_cursor_take(&cursor, (owner_size + 3) & ~3ULL).next;
		const sw_u8 *id = sw_cursor_take(&cursor, (size + 3) & ~3ULL).next;

		if (!cursor.failed && type == NT_GNU_BUILD_ID && owner_size == sizeof("GNU") &&
		    !memcmp(owner, "GNU", sizeof("GNU")))
			return sw_hex(id, (size_t)size);
	}
	return NULL;
}

/*
 * Each line is "ADDRESS TYPE NAME", and for a module also "\t[MODULE]". Gives the anchor's address.
 */
static uint64_t read_kallsyms(struct sw_sampled_kernel *kernel, uint64_t *text_end)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t anchor = 0;
	size_t capacity = 0;
	char *line = NULL, *name;

	while (file && getline(&line, &capacity, file) > 0) {
		const uint64_t address = strtoull(line, &name, 16);

		if (!address || strlen(name) < sizeof(" T ") || !strchr("tTwW", name[1]))
			continue;
		name += strlen(" T ");
		name[strcspn(name, "\t\n")] = 0;
		if (!strcmp(name, kernel->anchor))
			anchor = address;
		if (!strcmp(name, "_etext"))
			*text_end = address;
		/* Of the names for one address, the last is the one that the kernel defines. */
		if (kernel->symbols.count &&
		    kernel->symbols.items[kernel->symbols.count - 1].start == address)
			kernel->symbols.count--;
		sw_range_index_add(&kernel->symbols, address, address + LARGEST_FUNCTION, 0,
				   sw_intern_text(&kernel->names, name));
	}
	if (file)
		fclose(file);
	free(line);
	sw_range_index_sort(&kernel->symbols);
	/* A symbol ends at the next, which also keeps the search short. */
	for (size_t i = 0; i < kernel->symbols.count; i++) {
		struct sw_indexed_range *symbol = &kernel->symbols.items[i];

		if (i + 1 < kernel->symbols.count && symbol->end > symbol[1].start)
			symbol->end = symbol[1].start;
		symbol->reach = symbol->end;
	}
	return anchor;
}

static void use_running_kernel(struct sw_sampled_kernel *kernel)
{
	uint64_t anchor, text_end = 0;
	struct utsname host;

	if (!kernel->anchor)
		kernel->anchor = "_stext";
	anchor = read_kallsyms(kernel, &text_end);
	if (!anchor)
		sw_warn("kernel.kptr_restrict hides the kernel's symbols, so its frames may lack names");
	else if (kernel->anchor_address)
		kernel->shift = anchor - kernel->anchor_address;
	else
		add_part(kernel, NULL, anchor, text_end);
	if (!kernel->recording->namer.kernel_release && !uname(&host))
		kernel->recording->namer.kernel_release =
			sw_recorded_text(kernel->recording, host.release);
}

static void prepare(struct sw_sampled_kernel *kernel)
{
	char *running = running_build_id();

	if (!kernel->build_id && kernel->is_this_one)
		kernel->build_id = sw_recorded_text(kernel->recording, running);
	if (kernel->build_id && running ? !strcmp(kernel->build_id, running) : kernel->is_this_one)
		use_running_kernel(kernel);
	free(running);
	sw_range_index_sort(&kernel->parts);
	kernel->unknown_unit =
		sw_record_unit(kernel->recording, (struct sw_unit){ .kind = SW_UNIT_ANONYMOUS });
	kernel->is_ready = true;
}

static uint32_t unit_of(struct sw_sampled_kernel *kernel, struct sw_kernel_part *part)
{
	const struct sw_unit image = { SW_UNIT_KERNEL, kernel->build_id, .anchor = kernel->anchor };
	const struct sw_unit module = { SW_UNIT_MODULE, .path = part->name };

	if (!part->unit)
		part->unit = sw_record_unit(kernel->recording, part->name ? module : image) + 1;
	return part->unit - 1;
}

struct sw_recorded_stack *sw_record_kernel_call(struct sw_sampled_kernel *kernel,
						struct sw_recorded_stack *caller, uint64_t pc,
						bool is_first)
{
	const struct sw_indexed_range *symbol, *range;
	struct sw_unit_site site = { 0 };
	struct sw_kernel_part *part;

	if (!kernel->is_ready)
		prepare(kernel);
	range = sw_range_index_find(&kernel->parts, pc);
	part = range ? &kernel->part_list.items[range->value] : NULL;
	/* After another boot, only the image is where the shift says. */
	symbol = !kernel->shift || (part && !part->name)
			 ? sw_range_index_find(&kernel->symbols, pc + kernel->shift)
			 : NULL;
	site.offset = pc - !(is_first || (symbol && symbol->start == pc + kernel->shift));
	site.symbol = symbol ? sw_interned(&kernel->names, symbol->value) : NULL;
	if (!part)
		return sw_record_call(kernel->recording, caller, kernel->unknown_unit, site);
	site.offset -= part->start;
	return sw_record_call(kernel->recording, caller, unit_of(kernel, part), site);
}
