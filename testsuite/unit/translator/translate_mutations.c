/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* translate_mutations ROUNDS FILE...: damaged files give a sound table or an error, never worse. */
#include "../report.h"
#include "translator/object.h"
#include "translator/translate.h"
#include "../whole_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

struct target {
	size_t offset, size;
};

typedef SW_VECTOR(struct target) target_list;

static void count_warning(void *count, const char *message)
{
	*(size_t *)count += *message != '\0';
}

/* Aiming at each header table and section alike spares the rounds that code bytes would waste. */
static target_list list_targets(const char *path, size_t size)
{
	const struct sw_translate_options options = { 0 };
	const GElf_Ehdr *header;
	struct sw_object object;
	target_list targets = { 0 };

	if (sw_object_open(&object, path, -1, &options))
		exit(2);
	header = &object.file.header;
	*SW_PUSH(targets) = (struct target){ 0, size < 1024 ? size : 1024 };
	for (size_t i = 0; object.file.size == size && i < object.file.section_count; i++) {
		const GElf_Shdr *section = &object.file.sections[i].header;

		if (i % 4 == 0)
			*SW_PUSH(targets) =
				(struct target){ header->e_shoff, size - header->e_shoff };
		if (section->sh_size && section->sh_type != SHT_NOBITS)
			*SW_PUSH(targets) = (struct target){ section->sh_offset, section->sh_size };
	}
	if (targets.count == 1)
		*SW_PUSH(targets) = (struct target){ 0, size };
	sw_object_close(&object);
	return targets;
}

static void mutate(unsigned char *bytes, const target_list *targets, uint64_t *seed)
{
	static const unsigned char edges[] = { 0, 1, 0x7f, 0x80, 0xff };

	for (unsigned left = 1 + next_random(seed) % 8; left; left--) {
		const struct target *target = &targets->items[next_random(seed) % targets->count];
		size_t offset = target->offset + next_random(seed) % target->size;
		uint64_t value = next_random(seed);

		bytes[offset] = value & 256 ? (unsigned char)value : edges[value % sizeof(edges)];
	}
}

static void check_file(const char *path, unsigned long rounds, uint64_t seed)
{
	struct whole_file file = read_whole_file(path);
	target_list targets = list_targets(path, file.size);
	size_t complaints = 0, tables = 0, wrong = 0;
	const struct sw_translate_options options = { .symbols = true,
						      .lines = true,
						      .find_debug_file = true,
						      .warn = count_warning,
						      .warn_context = &complaints };
	char *name = sw_asprintf("mutations of %s", basename(path));

	/* The first round leaves the file alone, to show that the complaints come from the damage.
	 */
	for (unsigned long round = 0; round < rounds; round++) {
		unsigned char *bytes = sw_duplicate(file.bytes, file.size);
		struct sw_translation result;
		struct sw_table table;

		if (round)
			mutate(bytes, &targets, &seed);
		if (sw_translate_image("mutant", bytes, file.size, &options, &result)) {
			wrong += sw_table_init(&table, result.bytes, result.size) != NULL;
			tables++;
		} else {
			/* The verifier's messages would mean that the packer is at fault. */
			wrong += strncmp(result.error, "mutant: ", 8) != 0 ||
				 strstr(result.error, "the table");
			complaints++;
		}
		wrong += !round && complaints;
		free(result.bytes);
		free(bytes);
	}
	check(name, complaints && tables && !wrong);
	free(name);
	free(targets.items);
	free(file.bytes);
}

static uint64_t open_descriptors(void)
{
	uint64_t open = 0;

	for (int fd = 0; fd < 64; fd++)
		open |= (uint64_t)(fcntl(fd, F_GETFD) >= 0) << fd;
	return open;
}

int main(int argc, char **argv)
{
	uint64_t before = open_descriptors();

	for (int i = 2; i < argc; i++)
		check_file(argv[i], strtoul(argv[1], NULL, 10), (uint64_t)i);
	check("no descriptor is leaked or closed", open_descriptors() == before);
	return 0;
}
