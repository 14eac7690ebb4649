/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* cfi_reader FILE...: the CFI reader on made-up sections, and on the .eh_frame of real files. */
#include "formats/cfi.h"
#include "../report.h"
#include "runtime/unwind/cpu/x86/descriptor.h"
#include "translator/object.h"

#include <stdlib.h>
#include <string.h>

#define SECTION_ADDRESS 0x3000
#define TEXT_BASE 0x1000
#define DATA_BASE 0x5000
#define START 0x2040
#define SIZE 0x30
#define RANDOM_PROGRAMS 20000
#define MUTATIONS 300

struct builder {
	sw_u8 bytes[512];
	size_t size;
};

static void put(struct builder *out, const void *bytes, size_t size)
{
	memcpy(out->bytes + out->size, bytes, size);
	out->size += size;
}

static void put_encoded(struct builder *out, unsigned encoding, unsigned word, sw_u64 value)
{
	static const unsigned sizes[] = { 0, 0, 2, 4, 8 };

	if ((encoding & 7) != 1) {
		put(out, &value, encoding & 7 ? sizes[encoding & 7] : word);
		return;
	}
	for (unsigned i = 0; i < 4; i++) /* LEB128, padded */
		out->bytes[out->size++] = (sw_u8)((value >> 7 * i & 0x7f) | (i < 3 ? 0x80 : 0));
}

static void end_entry(struct builder *out, size_t start)
{
	sw_u32 length = (sw_u32)(out->size - start - 4);

	memcpy(out->bytes + start, &length, sizeof(length));
}

/* A CIE with a personality routine, and one FDE. */
static struct sw_cfi_section build(struct builder *out, const struct sw_cpu *cpu, sw_u8 encoding,
				   const void *program, size_t program_size)
{
	const sw_u8 word = cpu->word_size;
	const sw_u8 cie[] = { 0,
			      0,
			      0,
			      0,
			      0,
			      0,
			      0,
			      0,
			      1,
			      'z',
			      'P',
			      'L',
			      'R',
			      0,
			      1,
			      0x80 - word,
			      cpu->return_column,
			      7,
			      0x9b,
			      1,
			      2,
			      3,
			      4,
			      0x1b,
			      encoding,
			      0x0c,
			      cpu->sp,
			      word,
			      0x80 | cpu->return_column,
			      1 };
	sw_addr bases[] = { 0, 0, TEXT_BASE, DATA_BASE, 0, 0 };
	const sw_u32 head[] = { 0, sizeof(cie) + 4 };

	out->size = 0;
	put(out, cie, sizeof(cie));
	end_entry(out, 0);
	put(out, head, sizeof(head));
	while (encoding >> 4 == 5 && out->size % word)
		put(out, "", 1);
	bases[1] = SECTION_ADDRESS + out->size;
	put_encoded(out, encoding, word, START - bases[encoding >> 4]);
	put_encoded(out, encoding, word, SIZE);
	put(out, "\4lsda", 5);
	put(out, program, program_size);
	end_entry(out, sizeof(cie));
	return (struct sw_cfi_section){ .cpu = cpu,
					.bytes = out->bytes,
					.size = out->size,
					.address = SECTION_ADDRESS,
					.text_base = TEXT_BASE,
					.data_base = DATA_BASE };
}

static struct sw_rule rule_at(const struct sw_cfi_section *section, sw_addr pc)
{
	struct sw_rule rule;

	sw_cfi_find_rule(section, NULL, pc, &rule);
	return rule;
}

static bool reads_every_encoding(const struct sw_cpu *cpu)
{
	static const sw_u8 encodings[] = { 0x00, 0x01, 0x02, 0x03, 0x04, 0x09, 0x0a,
					   0x0b, 0x0c, 0x10, 0x19, 0x1a, 0x1b, 0x1c,
					   0x21, 0x23, 0x3a, 0x3b, 0x50 };
	struct builder out;
	bool passed = true;

	for (size_t i = 0; i < sizeof(encodings); i++) {
		struct sw_cfi_section section = build(&out, cpu, encodings[i], "\x41\x0e\x20", 3);

		passed &= rule_at(&section, START - 1).kind == SW_RULE_NONE &&
			  rule_at(&section, START).cfa.offset == cpu->word_size &&
			  rule_at(&section, START + SIZE - 1).cfa.offset == 32 &&
			  rule_at(&section, START + SIZE).kind == SW_RULE_NONE;
	}
	return passed;
}

static void check_instructions(void)
{
	/* advance_loc2, def_cfa_sf, offset_extended_sf, args_size, negative_offset, set_loc, _sf */
	static const char rare[] = "\x03\x02\x00\x12\x06\x7d\x11\x03\x7e\x2e\x10\x2f\x0c\x01"
				   "\x01\x50\x20\x00\x00\x13\x7b";
	struct sw_cpu arm = *sw_cpu_x86_64();
	struct builder out;
	struct sw_cfi_section section = build(&out, sw_cpu_x86_64(), 0x03, rare, sizeof(rare) - 1);
	struct sw_rule rule = rule_at(&section, START + 2);

	check("the less common instructions",
	      rule.cfa.base == SW_RBP && rule.cfa.offset == 24 && rule.save_count == 2 &&
		      rule.saves[0].offset == 16 && rule.saves[1].offset == 8 &&
		      rule_at(&section, START + 15).cfa.offset == 24 &&
		      rule_at(&section, START + 16).cfa.offset == 40);
	section = build(&out, sw_cpu_x86_64(), 0x1b, "\x0e\x80\x80\x80\x80\x10", 6);
	check("an offset beyond 32 bits is unsupported, not cut",
	      rule_at(&section, START).kind == SW_RULE_UNSUPPORTED);
	section = build(&out, sw_cpu_x86_64(), 0x1b, "\x41\x2d\x41\x2d", 4);
	check("negate_ra_state is an error on x86",
	      rule_at(&section, START + 1).kind == SW_RULE_NONE);
	arm.elf_machine = EM_AARCH64;
	section.cpu = &arm;
	check("negate_ra_state toggles signing on aarch64",
	      !rule_at(&section, START).flags && !rule_at(&section, START + 2).flags &&
		      rule_at(&section, START + 1).flags == SW_RULE_SIGNED_RETURN);
}

static bool same_rule(const struct sw_rule *a, const struct sw_rule *b)
{
	return a->kind == b->kind && a->flags == b->flags && a->save_count == b->save_count &&
	       !memcmp(&a->cfa, &b->cfa, sizeof(a->cfa)) &&
	       !memcmp(&a->return_address, &b->return_address, sizeof(a->return_address)) &&
	       !memcmp(a->saves, b->saves, a->save_count * sizeof(*a->saves));
}

/* Counts the rows, and those at whose ends a look-up finds something else. */
static size_t compare_look_ups(const struct sw_cfi_section *section,
			       const struct sw_cfi_index *index, size_t *wrong)
{
	static struct sw_cfi_rows rows;
	struct sw_rule listed, first, last;
	struct sw_cfi_fde fde;
	size_t count = 0;

	for (size_t offset = 0; sw_cfi_next_fde(section, &offset, &fde);) {
		if (fde.fault)
			continue;
		for (sw_cfi_rows_init(&rows, section, &fde); sw_cfi_next_row(&rows, &listed);
		     count++) {
			sw_cfi_find_rule(section, index, rows.start, &first);
			sw_cfi_find_rule(section, index, rows.start + rows.size - 1, &last);
			*wrong += !same_rule(&listed, &first) || !same_rule(&listed, &last);
		}
	}
	return count;
}

/* A look-up skips remembered states where the iterator stacks them. */
static void check_random_programs(uint64_t seed)
{
	static const sw_u8 opcodes[] = { 0x41, 0x42, 0x0a, 0x0a, 0x0b, 0x0b, 0xc3,
					 0xd0, 0x0d, 0x0e, 0x83, 0x86, 0x90 };
	size_t rows = 0, wrong = 0;

	for (unsigned i = 0; i < RANDOM_PROGRAMS; i++) {
		struct builder program = { .size = 0 }, out;
		struct sw_cfi_section section;

		while (program.size < 48) {
			size_t choice = next_random(&seed) % sizeof(opcodes);
			const sw_u8 instruction[] = { opcodes[choice], next_random(&seed) % 16 };

			put(&program, instruction, choice < 8 ? 1 : 2);
		}
		section = build(&out, sw_cpu_x86_64(), 0x1b, program.bytes, program.size);
		rows += compare_look_ups(&section, NULL, &wrong);
	}
	check("look-ups match rows in random programs", rows > RANDOM_PROGRAMS && !wrong);
}

static size_t read_all(const struct sw_cpu *cpu, struct sw_contents frames,
		       struct sw_contents header, size_t *wrong)
{
	struct sw_cfi_section section = {
		.cpu = cpu, .bytes = frames.bytes, .size = frames.size, .address = frames.address
	};
	struct sw_cfi_index index;
	bool has_index = !sw_cfi_index_init(&index, cpu, header.bytes, header.size, header.address);

	return compare_look_ups(&section, has_index ? &index : NULL, wrong);
}

static struct sw_contents mutate(struct sw_contents original, uint64_t *seed)
{
	struct sw_contents copy = original;

	if (copy.size && next_random(seed) % 4 == 0)
		copy.size = next_random(seed) % copy.size;
	copy.bytes = sw_duplicate(original.bytes, copy.size);
	for (unsigned left = next_random(seed) % 12; left && copy.size; left--) {
		size_t offset = next_random(seed) % copy.size;

		copy.bytes[offset] = (sw_u8)next_random(seed);
	}
	return copy;
}

static void check_file(const char *path, uint64_t seed)
{
	const struct sw_translate_options options = { 0 };
	struct sw_contents frames, header;
	struct sw_object object;
	size_t wrong = 0, rows, mutated_rows = 0;
	char name[256];

	if (sw_object_open(&object, path, -1, &options))
		exit(2);
	frames = sw_object_read(&object, ".eh_frame");
	header = sw_object_read(&object, ".eh_frame_hdr");
	rows = read_all(object.file.cpu, frames, header, &wrong);
	snprintf(name, sizeof(name), "look-ups match rows in %s", basename(path));
	check(name, rows && !wrong);
	for (unsigned i = 0; frames.size < 4096 && i < MUTATIONS; i++) {
		struct sw_contents bad_frames = mutate(frames, &seed);
		struct sw_contents bad_header = mutate(header, &seed);

		mutated_rows += read_all(object.file.cpu, bad_frames, bad_header, &wrong);
		free(bad_frames.bytes);
		free(bad_header.bytes);
	}
	snprintf(name, sizeof(name), "mutations of %s are survived", basename(path));
	if (frames.size < 4096)
		check(name, mutated_rows && mutated_rows < rows * MUTATIONS);
	free(frames.bytes);
	free(header.bytes);
	sw_object_close(&object);
}

int main(int argc, char **argv)
{
	check("every pointer encoding on x86_64", reads_every_encoding(sw_cpu_x86_64()));
	check("every pointer encoding on i386", reads_every_encoding(sw_cpu_i386()));
	check_instructions();
	check_random_programs(1);
	for (int i = 1; i < argc; i++)
		check_file(argv[i], (uint64_t)i);
	return 0;
}
