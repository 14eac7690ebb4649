/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the header of a line program, and builds the paths of its files. */
#include "translator/names/lines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

static const char *string_at(struct sw_line_header *header, const struct sw_contents *section,
			     sw_u64 offset, struct sw_cursor *referrer)
{
	struct sw_cursor cursor = sw_cursor_at(section->bytes, section->size, offset);
	const sw_u8 *start = cursor.next;
	const char *string = sw_cursor_string(&cursor);

	if (!sw_object_spend(header->object, (sw_u64)(cursor.next - start)) || cursor.failed)
		sw_cursor_fail(referrer);
	return string;
}

/* Gives a string or a number, by the form. Every form takes at least a byte. */
static const char *read_field(struct sw_line_header *header, struct sw_cursor *cursor, sw_u64 form,
			      sw_u64 *number)
{
	static const sw_u8 sizes[] = {
		[DW_FORM_data1] = 1, [DW_FORM_data2] = 2, [DW_FORM_data4] = 4, [DW_FORM_data8] = 8
	};

	switch (form) {
	case DW_FORM_string:
		return sw_cursor_string(cursor);
	case DW_FORM_line_strp:
		return string_at(header, &header->line_strings,
				 sw_cursor_unsigned(cursor, header->offset_size), cursor);
	case DW_FORM_strp:
		/* It is large, and compilers seldom use it for paths. */
		if (!header->has_read_strings)
			header->strings = sw_object_read(header->object, ".debug_str");
		header->has_read_strings = true;
		return string_at(header, &header->strings,
				 sw_cursor_unsigned(cursor, header->offset_size), cursor);
	case DW_FORM_udata:
		*number = sw_cursor_uleb(cursor);
		break;
	case DW_FORM_data16:
		sw_cursor_skip(cursor, 16);
		break;
	case DW_FORM_block:
		*number = sw_cursor_uleb(cursor);
		sw_cursor_skip(cursor, *number);
		break;
	default:
		if (form < SW_COUNT(sizes) && sizes[form])
			*number = sw_cursor_unsigned(cursor, sizes[form]);
		else
			sw_cursor_fail(cursor);
	}
	return "";
}

/* DWARF 5 describes the fields of an entry, and then lists the entries. */
static void read_described_list(struct sw_line_header *header, struct sw_cursor *cursor,
				sw_line_files *list)
{
	unsigned field_count = sw_cursor_u8(cursor);
	const struct sw_cursor description = *cursor;

	for (unsigned i = 0; i < 2 * field_count; i++)
		sw_cursor_uleb(cursor);
	for (sw_u64 left = sw_cursor_uleb(cursor); left && field_count && !cursor->failed; left--) {
		struct sw_line_file entry = { .name = "" };
		struct sw_cursor fields = description;

		for (unsigned i = 0; i < field_count; i++) {
			sw_u64 content = sw_cursor_uleb(&fields), number = 0;
			const char *text =
				read_field(header, cursor, sw_cursor_uleb(&fields), &number);

			if (content == DW_LNCT_path)
				entry.name = text;
			else if (content == DW_LNCT_directory_index)
				entry.folder = number;
		}
		*SW_PUSH(*list) = entry;
	}
}

/* Before DWARF 5, entry 0 is implied and an empty name ends the list. */
static void read_plain_list(struct sw_cursor *cursor, sw_line_files *list, bool of_files)
{
	struct sw_line_file entry = { .name = "" };

	do {
		*SW_PUSH(*list) = entry;
		entry.name = sw_cursor_string(cursor);
		if (of_files && *entry.name) {
			entry.folder = sw_cursor_uleb(cursor);
			sw_cursor_uleb(cursor); /* time */
			sw_cursor_uleb(cursor); /* size */
		}
	} while (*entry.name);
}

const char *sw_line_header_read(struct sw_line_header *header, const struct sw_line_program *unit)
{
	struct sw_cursor fields = unit->lists;

	header->version = unit->version;
	header->offset_size = unit->offset_size;
	header->folders.count = header->files.count = 0;
	if (header->version == 5) {
		read_described_list(header, &fields, &header->folders);
		read_described_list(header, &fields, &header->files);
	} else {
		read_plain_list(&fields, &header->folders, false);
		read_plain_list(&fields, &header->files, true);
	}
	return fields.failed ? "its header is damaged" : NULL;
}

static int by_line_offset(const void *left, const void *right)
{
	return SW_COMPARE(((const struct sw_unit_folder *)left)->line_offset,
			  ((const struct sw_unit_folder *)right)->line_offset);
}

static void read_unit_folders(struct sw_line_header *header)
{
	const struct sw_elf_file *file = sw_object_file_with(header->object, ".debug_line");
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;

	header->has_read_units = true;
	/* libdw would read a module's .debug_info unrelocated. */
	if (file->header.e_type != ET_REL)
		header->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	while (header->dwarf &&
	       !dwarf_get_units(header->dwarf, unit, &unit, NULL, NULL, &root, NULL)) {
		Dwarf_Attribute attribute;
		const char *path = dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute));
		Dwarf_Word offset;

		if (path &&
		    !dwarf_formudata(dwarf_attr(&root, DW_AT_stmt_list, &attribute), &offset))
			*SW_PUSH(header->unit_folders) = (struct sw_unit_folder){ offset, path };
	}
	SW_SORT(header->unit_folders, by_line_offset);
}

/* Before DWARF 5, only .debug_info knows the folder that the compiler ran in. */
static const char *folder_of(struct sw_line_header *header, const struct sw_line_file *file)
{
	struct sw_unit_folder key = { .line_offset = header->offset };
	const struct sw_unit_folder *found = NULL;

	if (*file->name == '/' || file->folder >= header->folders.count)
		return "";
	if (file->folder || header->version == 5)
		return header->folders.items[file->folder].name;
	if (!header->has_read_units)
		read_unit_folders(header);
	if (header->unit_folders.count)
		found = bsearch(&key, header->unit_folders.items, header->unit_folders.count,
				sizeof(key), by_line_offset);
	return found ? found->path : "";
}

bool sw_line_header_file(struct sw_line_header *header, sw_u64 index, struct sw_interner *files,
			 sw_u32 *number)
{
	struct sw_line_file *file;

	if (index >= header->files.count || !*header->files.items[index].name ||
	    header->object->refusal)
		return false;
	file = &header->files.items[index];
	if (!file->number) {
		const char *folder = folder_of(header, file);
		char *path = sw_asprintf("%s%s%s", folder, *folder ? "/" : "", file->name);

		sw_object_spend(header->object, strlen(path));
		file->number = sw_intern_text(files, path) + 1;
		free(path);
	}
	*number = file->number - 1;
	return true;
}

void sw_line_header_deinit(struct sw_line_header *header)
{
	free(header->folders.items);
	free(header->files.items);
	free(header->strings.bytes);
	free(header->line_strings.bytes);
	free(header->unit_folders.items);
	dwarf_end(header->dwarf);
}
