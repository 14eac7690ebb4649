/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/inspect/check.h"

#include "translator/inspect/compare_rule.h"
#include "translator/inspect/oracle.h"
#include "translator/inspect/table_rows.h"
#include "util/message.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_LISTED 10

/* What a row can turn out to be. A row counts once under each that applies to some of it. */
enum finding { DIFFERS, UNSUPPORTED, LOSES_REGISTER, UNREAD, FINDINGS };

struct checker {
	struct sw_object object;
	struct sw_table dwarf; /* from DWARF alone */
	struct sw_table whole;
	struct sw_oracle oracle;

	sw_u64 findings[FINDINGS], listed;
	sw_u64 code_bytes, covered_bytes, filled_bytes, overridden_bytes, derived_bytes;
	unsigned row_findings;
};

/* One span, in both tables. */
struct place {
	const struct sw_span *dwarf, *whole;
};

static void note(struct checker *checker, enum finding finding, sw_addr address,
		 const struct sw_rule *rule, const char *difference)
{
	if (checker->row_findings >> finding & 1)
		return;
	checker->row_findings |= 1U << finding;
	checker->findings[finding]++;
	if (finding > UNSUPPORTED || checker->listed++ >= MAX_LISTED)
		return;
	printf("%s: %llx: ", checker->object.name, address);
	if (difference)
		printf("libdw differs on %s: ", difference);
	sw_print_rule(checker->dwarf.cpu, rule);
	putchar('\n');
}

/* Returns for how many bytes libdw's answer, and so the result, stays the same. */
static sw_u64 check_address(struct checker *checker, const struct place *place, sw_u64 offset)
{
	sw_addr address = place->dwarf->address + offset;
	struct sw_comparison result = { 0 };
	struct sw_rule rule;
	sw_u64 extent;
	bool is_unread;
	Dwarf_Frame *frame = sw_oracle_frame(&checker->oracle, address, &extent, &is_unread);

	sw_table_rule(&checker->dwarf, place->dwarf, offset, &rule);
	if (rule.kind == SW_RULE_UNSUPPORTED)
		note(checker, UNSUPPORTED, address, &rule, NULL);
	else if (frame && rule.kind != SW_RULE_NONE)
		result = sw_compare_frame(checker->dwarf.cpu, &rule, frame, address);
	else if (!frame && rule.kind != SW_RULE_NONE && is_unread)
		note(checker, UNREAD, address, &rule, NULL);
	else if (frame || rule.kind != SW_RULE_NONE)
		result.difference = "whether there is a rule";
	if (result.difference)
		note(checker, DIFFERS, address, &rule, result.difference);
	if (result.loses_register)
		note(checker, LOSES_REGISTER, address, &rule, NULL);
	free(frame);
	return result.depends_on_pc ? 1 : extent;
}

/* Where the rule that holds at an offset may change, or `end` if that is sooner. */
static sw_u64 row_end(const sw_rows *rows, const struct sw_span *span, sw_u64 offset, sw_u64 end)
{
	size_t next = sw_rows_through(rows, offset);
	sw_u64 change = next < rows->count ? rows->items[next].start
					   : (sw_u64)span->ruled.first + span->ruled.count;

	return change > offset && change < end ? change : end;
}

static void count_bytes(struct checker *checker, const struct place *place, sw_u64 offset,
			sw_u64 size)
{
	struct sw_rule dwarf, whole;

	sw_table_rule(&checker->dwarf, place->dwarf, offset, &dwarf);
	sw_table_rule(&checker->whole, place->whole, offset, &whole);
	checker->code_bytes += size;
	if (whole.kind == SW_RULE_FRAME || whole.kind == SW_RULE_END)
		checker->covered_bytes += size;
	if (dwarf.kind == SW_RULE_NONE && whole.kind != SW_RULE_NONE)
		checker->filled_bytes += size;
	else if (dwarf.kind != whole.kind || dwarf.flags != whole.flags)
		checker->overridden_bytes += size;
}

static void check_range(struct checker *checker, const struct place *place, const sw_rows rows[2],
			sw_u64 start, sw_u64 end)
{
	for (sw_u64 offset = start; offset < end;) {
		sw_u64 stop = row_end(&rows[0], place->dwarf, offset, end);

		checker->row_findings = 0;
		while (offset < stop) {
			sw_u64 extent = check_address(checker, place, offset);

			offset += extent < stop - offset ? extent : stop - offset;
		}
	}
	for (sw_u64 offset = start, stop; offset < end; offset = stop) {
		stop = row_end(&rows[0], place->dwarf, offset, end);
		stop = row_end(&rows[1], place->whole, offset, stop);
		count_bytes(checker, place, offset, stop - offset);
	}
}

/* A segment may hold far more data than code, so its sections say what to check. */
static void check_span(struct checker *checker, size_t index)
{
	const struct sw_object_span *span = &checker->object.spans.items[index];
	const struct sw_elf_file *file = &checker->object.file;
	struct place place = { &checker->dwarf.spans[index], &checker->whole.spans[index] };
	sw_rows rows[2] = { sw_list_rows(&checker->dwarf, place.dwarf),
			    sw_list_rows(&checker->whole, place.whole) };

	sw_oracle_enter(&checker->oracle, span);
	if (!file->section_count)
		check_range(checker, &place, rows, 0, span->size);
	for (size_t i = 0; i < file->section_count; i++) {
		const GElf_Shdr *header = &file->sections[i].header;
		sw_u64 start = file->sections[i].address - span->address;

		/* An ARM module's .plt is one byte, which the kernel replaces. */
		if (sw_has_link(file->cpu) && header->sh_size == 1)
			continue;
		if ((header->sh_flags & SHF_EXECINSTR) && start < span->size)
			check_range(checker, &place, rows, start,
				    header->sh_size < span->size - start ? start + header->sh_size
									 : span->size);
	}
	free(rows[0].items);
	free(rows[1].items);
}

static const char *other_source(const struct sw_object *object)
{
	if (object->file.header.e_machine == EM_ARM)
		return "EHABI";
	return object->kind == SW_OBJECT_USER ? "SFrame" : "ORC";
}

static void print_summary(const struct checker *checker)
{
	const sw_u64 *findings = checker->findings;
	sw_u64 filled = checker->filled_bytes > checker->derived_bytes
				? checker->filled_bytes - checker->derived_bytes
				: 0;
	/* Rounded down, so that 100.0 means all. */
	sw_u64 tenths =
		checker->code_bytes ? checker->covered_bytes * 1000 / checker->code_bytes : 0;

	printf("%s: %u rows, %llu different, %llu unsupported; rules cover %llu.%llu%% of %llu bytes "
	       "of code\n",
	       checker->object.name, sw_table_count(&checker->dwarf, SW_PART_ROW_KEYS),
	       findings[DIFFERS], findings[UNSUPPORTED], tenths / 10, tenths % 10,
	       checker->code_bytes);
	if (findings[LOSES_REGISTER])
		printf("  rows that give up a saved register: %llu\n", findings[LOSES_REGISTER]);
	if (findings[UNREAD])
		printf("  rows that libdw cannot read, so not compared: %llu\n", findings[UNREAD]);
	if (checker->derived_bytes)
		printf("  not compared: the code itself gives the rules of %llu bytes\n",
		       checker->derived_bytes);
	if (filled || checker->overridden_bytes)
		printf("  not compared: %s fills in %llu bytes and overrides DWARF in %llu\n",
		       other_source(&checker->object), filled, checker->overridden_bytes);
}

static int compare_tables(struct checker *checker, sw_u64 derived_bytes)
{
	struct sw_object *object = &checker->object;
	const char *fault = sw_oracle_init(&checker->oracle, object);

	if (fault)
		return sw_fail("%s: libdw cannot read it: %s", object->name, fault);
	for (size_t i = 0; i < object->spans.count && object->spans.items[i].is_executable; i++)
		check_span(checker, i);
	checker->derived_bytes = derived_bytes;
	print_summary(checker);
	sw_oracle_deinit(&checker->oracle);
	return checker->findings[DIFFERS] ? SW_EXIT_FAILURE : SW_EXIT_OK;
}

int sw_check_file(const char *path, const struct sw_translate_options *options)
{
	struct sw_translate_options quiet = *options;
	struct sw_translation whole = { 0 }, dwarf = { 0 };
	struct checker checker = { 0 };
	const char *fault;
	int status, fd;

	quiet.warn = NULL;
	quiet.dwarf_only = true;
	fault = sw_object_open(&checker.object, path, -1, &quiet);
	if (fault)
		return sw_fail("%s: %s", path, fault);
	fd = checker.object.file.fd;
	if (!sw_translate(path, fd, options, &whole) || !sw_translate(path, fd, &quiet, &dwarf))
		status = sw_fail("%s", whole.bytes ? dwarf.error : whole.error);
	else if (sw_table_init(&checker.whole, whole.bytes, whole.size) ||
		 sw_table_init(&checker.dwarf, dwarf.bytes, dwarf.size) ||
		 sw_table_count(&checker.whole, SW_PART_SPANS) != checker.object.spans.count ||
		 sw_table_count(&checker.dwarf, SW_PART_SPANS) != checker.object.spans.count)
		status = sw_fail("%s: it changed while it was being read", path);
	else
		status = compare_tables(&checker, whole.derived_bytes);
	free(whole.bytes);
	free(dwarf.bytes);
	sw_object_close(&checker.object);
	return status;
}
