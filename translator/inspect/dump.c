/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/inspect/dump.h"

#include "translator/inspect/table_rows.h"
#include "util/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READ_SIZE 65536

static void print_header(const struct sw_table *table)
{
	static const char *const kinds[SW_OBJECT_KINDS] = { "user", "kernel", "module" };
	const struct sw_table_header *header = table->header;

	printf("table %s %s, %s ", table->cpu->name, kinds[header->object_kind],
	       header->id_kind == SW_ID_BUILD_ID ? "build-id" : "content hash");
	for (unsigned i = 0; i < header->id_size; i++)
		printf("%02x", header->id[i]);
	printf(", %u bytes, %u rows, %u rules, %u symbols, %u source files\n", header->size,
	       sw_table_count(table, SW_PART_ROW_KEYS), sw_table_count(table, SW_PART_RULES),
	       sw_table_count(table, SW_PART_SYMBOLS), sw_table_count(table, SW_PART_FILES));
}

/* Prints the span's symbols from *next that start at or before an offset. */
static void print_symbols(const struct sw_table *table, const struct sw_span *span, sw_u32 *next,
			  sw_u64 offset)
{
	const struct sw_symbol *symbols = table->symbols + span->symbols.first;

	for (; *next < span->symbols.count && symbols[*next].offset <= offset; ++*next)
		printf("%llx <%s> size %u\n", span->address + symbols[*next].offset,
		       table->strings + symbols[*next].name, symbols[*next].size);
}

static void print_span(const struct sw_table *table, const struct sw_span *span)
{
	sw_u64 end = (sw_u64)span->ruled.first + span->ruled.count;
	sw_rows rows = sw_list_rows(table, span);
	sw_u32 next_symbol = 0;
	struct sw_rule rule;

	printf("span %llx-%llx, file offset %llx%s%s%s", span->address, span->address + span->size,
	       span->file_offset, span->flags & SW_SPAN_EXECUTABLE ? ", executable" : "",
	       span->name ? ", section " : "", table->strings + span->name);
	if (span->anchor_name)
		printf(", anchor %s at %llx", table->strings + span->anchor_name,
		       span->address + span->anchor_offset);
	putchar('\n');
	for (size_t i = 0; i < rows.count; i++) {
		print_symbols(table, span, &next_symbol, rows.items[i].start);
		sw_table_row_rule(table, rows.items[i].value, &rule);
		printf("%llx   ", span->address + rows.items[i].start);
		sw_print_rule(table->cpu, &rule);
		putchar('\n');
	}
	if (rows.count) {
		print_symbols(table, span, &next_symbol, end);
		printf("%llx   none\n", span->address + end);
	}
	print_symbols(table, span, &next_symbol, UINT32_MAX);
	free(rows.items);
}

static void print_address(const struct sw_table *table, sw_addr address)
{
	static const struct sw_span nowhere;
	const struct sw_span *found = sw_table_span_at(table, address);
	const struct sw_span *span = found ? found : &nowhere;
	sw_u64 offset = address - span->address;
	const struct sw_symbol *symbol = sw_table_symbol(table, span, offset);
	struct sw_rule rule;
	const char *file;
	sw_u32 line;

	printf("%llx ", address);
	if (symbol)
		printf("<%s+0x%llx> ", table->strings + symbol->name, offset - symbol->offset);
	if (sw_table_line(table, span, offset, &file, &line))
		printf("%s:%u ", file, line);
	sw_table_rule(table, span, offset, &rule);
	sw_print_rule(table->cpu, &rule);
	putchar('\n');
}

static int print_tables(const struct sw_dump_request *request, const char *bytes, size_t size)
{
	struct sw_table table;

	for (size_t done = 0; done < size; done += table.header->size) {
		const char *fault = sw_table_init(&table, bytes + done, size - done);

		if (fault)
			return sw_fail("%s: at byte %zu: %s", request->path, done, fault);
		for (size_t i = 0; i < request->addresses.count; i++)
			print_address(&table, request->addresses.items[i]);
		if (request->addresses.count)
			continue;
		print_header(&table);
		for (sw_u32 i = 0; i < sw_table_count(&table, SW_PART_SPANS); i++)
			print_span(&table, &table.spans[i]);
	}
	return SW_EXIT_OK;
}

static int dump_raw(const struct sw_dump_request *request, int fd)
{
	SW_VECTOR(char) bytes = { 0 };
	ssize_t got;
	int status;

	do {
		got = read(fd, SW_EXTEND(bytes, READ_SIZE), READ_SIZE);
		bytes.count -= READ_SIZE - (got > 0 ? (size_t)got : 0);
	} while (got > 0);
	status = got < 0 ? sw_fail("%s: %s", request->path, strerror(errno))
			 : print_tables(request, bytes.items, bytes.count);
	free(bytes.items);
	return status;
}

int sw_dump_tables(const struct sw_dump_request *request)
{
	int fd = open(request->path, O_RDONLY | O_NONBLOCK | O_NOCTTY), status;
	struct sw_translation table;
	sw_u32 magic = 0;

	if (fd < 0)
		return sw_fail("%s: %s", request->path, strerror(errno));
	if (pread(fd, &magic, sizeof(magic), 0) > 0 && magic == SW_TABLE_MAGIC) {
		status = dump_raw(request, fd);
	} else {
		status = sw_translate(request->path, fd, &request->options, &table)
				 ? print_tables(request, table.bytes, table.size)
				 : sw_fail("%s", table.error);
		free(table.bytes);
	}
	close(fd);
	return status;
}
