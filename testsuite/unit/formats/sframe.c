/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Checks the SFrame reader on one fixture: a section's bytes, and readelf's account of them. */
#include "formats/sframe.h"
#include "../report.h"
#include "runtime/unwind/cpu/aarch64/descriptor.h"
#include "runtime/unwind/cpu/x86/descriptor.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 4096, MAX_ROWS = 256, TEXT_SIZE = 96, HEADER_SIZE = 28, PLT_PERIOD = 16 };
enum { VERSION_AT = 2, FLAGS_AT = 3, MUTATIONS = 3000 };

struct expected_row {
	sw_addr function, function_size, start;
	bool repeats, is_signal_frame;
	char text[TEXT_SIZE];
};

static const struct sw_cpu *cpu;
static sw_u8 section[MAX_BYTES];
static size_t section_size;
static sw_addr section_address;
static struct expected_row expected[MAX_ROWS];
static unsigned expected_count;

static void read_hex_line(char *line)
{
	sw_addr address = strtoull(line, &line, 16);

	if (!section_size)
		section_address = address;
	for (line += strspn(line, " \n"); *line; line += 2 + strspn(line + 2, " \n"))
		section[section_size++] = (sw_u8)strtoul((char[]){ line[0], line[1], 0 }, NULL, 16);
}

static void read_row_line(char *line, struct expected_row row)
{
	char cfa[24], fp[24], ra[24];

	row.start = strtoull(line, &line, 16) + (row.repeats ? row.function : 0);
	if (sscanf(line, "%23s %23s %23s", cfa, fp, ra) < 3)
		strcpy(row.text, "end");
	else /* The versions of readelf differ in how they show x86_64's fixed place. */
		snprintf(row.text, TEXT_SIZE, "%s %s %s%s", cfa, fp,
			 cpu == sw_cpu_x86_64() && !ra[1] ? "c-8" : ra,
			 row.is_signal_frame ? " S" : "");
	expected[expected_count++] = row;
}

static void read_fixture(FILE *file)
{
	struct expected_row function = { 0 };
	char line[200];

	while (fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "  0x", 4)) {
			read_hex_line(line);
		} else if (strstr(line, "func idx")) {
			function.function = strtoull(strstr(line, "pc = ") + 5, NULL, 0);
			function.function_size = strtoull(strstr(line, "size = ") + 7, NULL, 0);
			function.is_signal_frame = strstr(line, "\"S");
		} else if (strstr(line, "STARTPC")) {
			function.repeats = strstr(line, "[m]");
		} else if (!strncmp(line, "    0000", 8)) {
			read_row_line(line, function);
		}
	}
}

static void print_sum(FILE *out, bool is_load, unsigned base, int offset)
{
	fputs(is_load ? "(" : "", out);
	if (base == cpu->sp || base == cpu->fp)
		fputs(base == cpu->sp ? "sp" : "fp", out);
	else
		fprintf(out, "r%u", base);
	fprintf(out, "%+d%s", offset, is_load ? ")" : "");
}

static void print_location(FILE *out, const struct sw_location *location)
{
	fputc(' ', out);
	if (!location ||
	    (location->kind == SW_LOCATION_REGISTER_PLUS && location->base == cpu->return_column))
		fputc('u', out);
	else if (location->kind == SW_LOCATION_AT_CFA)
		fprintf(out, "c%+d", location->offset);
	else
		print_sum(out, location->kind == SW_LOCATION_AT_REGISTER, location->base,
			  location->offset);
}

/* In readelf's words. The text lasts until the next call. */
static const char *rule_text(const struct sw_rule *rule, sw_addr pc)
{
	static char text[TEXT_SIZE];
	bool pushed = rule->cfa.kind == SW_CFA_PLT && pc % PLT_PERIOD >= rule->cfa.argument;
	FILE *out;

	if (rule->kind != SW_RULE_FRAME)
		return rule->kind == SW_RULE_END ? "end" : rule->kind ? "unsupported" : "none";
	out = fmemopen(text, sizeof(text), "w");
	print_sum(out, rule->cfa.kind == SW_CFA_LOAD, rule->cfa.base,
		  rule->cfa.offset + (pushed ? rule->cfa.addend : 0));
	print_location(out, sw_rule_save(rule, cpu->fp));
	print_location(out, &rule->return_address);
	fputs(rule->flags & SW_RULE_SIGNED_RETURN ? "[s]" : "", out);
	fputs(rule->flags & SW_RULE_INTERRUPT ? " S" : "", out);
	fclose(out);
	return text;
}

static const char *expected_text(sw_addr pc)
{
	const char *text = "none";

	for (const struct expected_row *row = expected; row < expected + expected_count; row++) {
		sw_addr offset = pc - row->function;

		if (offset < row->function_size &&
		    row->function + (row->repeats ? offset % PLT_PERIOD : offset) >= row->start)
			text = row->text;
	}
	return text;
}

static bool agrees(const struct sw_rule *rule, sw_addr pc)
{
	if (!strcmp(rule_text(rule, pc), expected_text(pc)))
		return true;
	printf("at %#llx: %s, but readelf has %s\n", pc, rule_text(rule, pc), expected_text(pc));
	return false;
}

static bool every_address_agrees(const sw_u8 *bytes)
{
	struct sw_sframe sframe;
	struct sw_rule rule;

	if (sw_sframe_init(&sframe, cpu, bytes, section_size, section_address))
		return false;
	/* In the long functions only the ends are of interest. */
	for (const struct expected_row *row = expected; row < expected + expected_count; row++)
		for (sw_addr near = -40ULL; near != 40; near++) {
			sw_addr pcs[] = { row->start + near,
					  row->function + row->function_size + near };

			for (unsigned i = 0; i < SW_COUNT(pcs); i++) {
				sw_sframe_find_rule(&sframe, pcs[i], &rule);
				if (!agrees(&rule, pcs[i]))
					return false;
			}
		}
	return true;
}

/* Returns the bytes that sound rows cover, or -1 if the rows break their contract or differ. */
static long long read_all_rows(const struct sw_sframe *sframe, bool compare)
{
	long long covered = 0;

	for (sw_u32 i = 0; i < sframe->function_count; i++) {
		struct sw_sframe_function function;
		struct sw_sframe_rows rows;
		struct sw_rule rule;
		sw_addr next;

		sw_sframe_function(sframe, i, &function);
		sw_sframe_rows_init(&rows, sframe, &function);
		for (next = function.start; sw_sframe_next_row(&rows, &rule); next += rows.size)
			if (rows.start != next || !rows.size ||
			    (compare &&
			     !(agrees(&rule, next) && agrees(&rule, next + rows.size - 1))))
				return -1;
		if (!rows.fault && next != function.start + function.size)
			return -1;
		covered += (long long)(next - function.start);
	}
	return covered;
}

static bool rows_agree(const sw_u8 *bytes)
{
	struct sw_sframe sframe;
	sw_addr covered = 0;

	for (unsigned i = 0; i < expected_count; i++)
		if (!i || expected[i].function != expected[i - 1].function)
			covered += expected[i].function_size;
	return !sw_sframe_init(&sframe, cpu, bytes, section_size, section_address) &&
	       sframe.size == section_size && read_all_rows(&sframe, true) == (long long)covered;
}

/* Reverses the index. Starts that count from their own field must move with it. */
static void unsort(sw_u8 *bytes)
{
	static const size_t entry_sizes[] = { 0, 17, 20, 16 };
	size_t size = entry_sizes[section[VERSION_AT]], count = section[8];

	memcpy(bytes, section, section_size);
	bytes[FLAGS_AT] &= (sw_u8)~1;
	for (size_t from = 0, to = count - 1; from < count; from++, to--) {
		sw_u8 *entry = memcpy(bytes + HEADER_SIZE + to * size,
				      section + HEADER_SIZE + from * size, size);
		sw_u32 start;

		memcpy(&start, entry, sizeof(start));
		start += section[FLAGS_AT] & 4 ? (sw_u32)((from - to) * size) : 0;
		memcpy(entry, &start, sizeof(start));
	}
}

static bool refuses(size_t at, sw_u8 value, const char *reason)
{
	sw_u8 bytes[MAX_BYTES];
	struct sw_sframe sframe;
	const char *fault;

	memcpy(bytes, section, section_size);
	bytes[at] = value;
	fault = sw_sframe_init(&sframe, cpu, bytes, section_size, section_address);
	return fault && strstr(fault, reason) && !sframe.function_count;
}

/* The sanitizers judge the reads: each copy has exactly its size. */
static bool survives_damage(void)
{
	uint64_t seed = 5;
	unsigned accepted = 0;
	bool sound = true;

	for (size_t trial = 0; trial < MUTATIONS && sound; trial++) {
		size_t size = trial && trial < section_size ? trial : section_size;
		sw_u8 *bytes = memcpy(malloc(size), section, size);
		struct sw_sframe sframe;
		struct sw_rule rule;

		for (unsigned i = 0; size == section_size && i < 3; i++)
			bytes[next_random(&seed) % size] = (sw_u8)next_random(&seed);
		if (!sw_sframe_init(&sframe, cpu, bytes, size, section_address)) {
			accepted++;
			sound = size == section_size && read_all_rows(&sframe, false) >= 0;
			for (unsigned i = 0; i < expected_count; i++)
				sw_sframe_find_rule(&sframe, expected[i].start, &rule);
		}
		free(bytes);
	}
	/* Rows are read only behind a header that was accepted. */
	return sound && accepted > MUTATIONS / 4;
}

/* No linker writes this: 100 bytes of code whose three rows repeat every 24. */
static bool spells_out_odd_pattern(void)
{
	static const sw_u8 bytes[] = {
		0xe2, 0xde, 2, 1, 3,   0,  0xf8, 0,  1, 0,
		0,    0,    3, 0, 0,   0,  9,	 0,  0, 0, /* header */
		0,    0,    0, 0, 20,  0,  0,	 0,	   /* where the parts are */
		0,    1,    0, 0, 100, 0,  0,	 0,  0, 0,
		0,    0,    3, 0, 0,   0,  0x10, 24, 0, 0, /* function */
		0,    3,    8, 5, 3,   16, 20,	 3,  24	   /* rows */
	};
	struct sw_sframe sframe;
	struct sw_rule rule;
	bool right = !sw_sframe_init(&sframe, sw_cpu_x86_64(), bytes, sizeof(bytes), 0);

	for (sw_addr offset = 0; offset < 100 && right; offset++) {
		sw_sframe_find_rule(&sframe, 0x100 + offset, &rule);
		right = rule.cfa.offset == (offset % 24 < 5 ? 8 : offset % 24 < 20 ? 16 : 24);
	}
	return right;
}

int main(int argc, char **argv)
{
	sw_u8 unsorted[MAX_BYTES];
	FILE *fixture;

	if (argc < 2)
		return !check("a pattern that is no PLT's", spells_out_odd_pattern());
	fixture = fopen(argv[1], "r");
	if (!fixture)
		return 1;
	cpu = strstr(argv[1], "/aarch64-") ? sw_cpu_aarch64() : sw_cpu_x86_64();
	read_fixture(fixture);
	fclose(fixture);
	if (section_size < HEADER_SIZE || expected_count < 20)
		return 1;
	check("rows are readelf's", rows_agree(section));
	check("look-ups are readelf's", every_address_agrees(section));
	unsort(unsorted);
	check("unsorted", rows_agree(unsorted) && every_address_agrees(unsorted));
	check("unknown version", refuses(VERSION_AT, 4, "version"));
	check("unknown flag", refuses(FLAGS_AT, 0x81, "flags"));
	check("another CPU", refuses(FLAGS_AT + 1, 4, "CPU"));
	check("truncated or damaged", survives_damage());
	return 0;
}
