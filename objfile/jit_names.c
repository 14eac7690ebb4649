/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/jit_names.h"

#include "util/memory.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define JITDUMP_MAGIC 0x4a695444
#define JITDUMP_COUNTS_CYCLES 1 /* among its flags */
#define MAX_JITDUMP_NAME 4096

struct jitdump_header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

enum { JITDUMP_LOAD, JITDUMP_MOVE };

struct jitdump_record {
	uint32_t type, size;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t mapped_address;
	union {
		struct {
			uint64_t address, size, number;
			char name[MAX_JITDUMP_NAME];
		} load;
		struct {
			uint64_t old_address, address, size;
		} move;
	};
};

static void add_function(struct sw_jit_names *jit, uint64_t start, uint64_t size, uint32_t name,
			 uint64_t time)
{
	const size_t rank = jit->times.count;
	const uint64_t earlier = rank ? jit->times.items[rank - 1] : 0;

	sw_range_index_add(&jit->index, start, start + size, (uint32_t)rank, name);
	*SW_PUSH(jit->times) = time > earlier ? time : earlier;
}

static void add_line(struct sw_jit_names *jit, char *line)
{
	char *size_text, *name;
	uint64_t start = strtoull(line, &size_text, 16), size = strtoull(size_text, &name, 16);

	if (size_text == line || name == size_text || *name != ' ')
		return;
	name += strspn(name, " ");
	name[strcspn(name, "\r\n")] = 0;
	if (*name)
		add_function(jit, start, size, sw_intern_text(&jit->names, name), 0);
}

/* Anyone can put anything in /tmp, and a profiler runs as root: no links, no pipes. */
static FILE *open_map(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	struct stat status;
	FILE *map = NULL;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
		map = fdopen(fd, "r");
	if (!map)
		close(fd);
	return map;
}

void sw_jit_names_init(struct sw_jit_names *jit, const char *sysroot, uint64_t pid)
{
	char *path = sw_asprintf("%s/tmp/perf-%" PRIu64 ".map", sysroot ? sysroot : "", pid);
	FILE *map = open_map(path);
	char *line = NULL;
	size_t capacity = 0;

	free(path);
	*jit = (struct sw_jit_names){ 0 };
	if (!map)
		return;
	while (getline(&line, &capacity, map) > 0)
		add_line(jit, line);
	free(line);
	fclose(map);
	sw_range_index_sort(&jit->index);
}

void sw_jit_names_deinit(struct sw_jit_names *jit)
{
	free(jit->index.items);
	free(jit->times.items);
	sw_interner_deinit(&jit->names);
}

bool sw_is_jitdump_path(const char *path)
{
	return !fnmatch("jit-[0-9]*.dump", basename(path), 0);
}

/* A move names its function by the address that it had. */
struct jitdump_places {
	struct sw_interner addresses;
	SW_VECTOR(uint32_t) names; /* for each of those */
};

static void place_function(struct sw_jit_names *jit, struct jitdump_places *places,
			   uint64_t address, uint64_t size, uint32_t name, uint64_t time)
{
	const uint32_t place = sw_intern(&places->addresses, &address, sizeof(address));

	if (place == places->names.count)
		(void)SW_PUSH(places->names);
	places->names.items[place] = name;
	add_function(jit, address, size, name, time);
}

/* `size` bytes of it have been read, and a NUL follows them. */
static void take_record(struct sw_jit_names *jit, struct jitdump_places *places,
			struct jitdump_record *record, size_t size)
{
	uint32_t place;

	if (size < offsetof(struct jitdump_record, load.name))
		return;
	record->load.name[strcspn(record->load.name, "\r\n")] = 0;
	if (record->type == JITDUMP_LOAD && *record->load.name)
		place_function(jit, places, record->load.address, record->load.size,
			       sw_intern_text(&jit->names, record->load.name), record->time);
	else if (record->type == JITDUMP_MOVE && places->names.items &&
		 sw_interner_find(&places->addresses, &record->move.old_address, sizeof(uint64_t),
				  &place))
		place_function(jit, places, record->move.address, record->move.size,
			       places->names.items[place], record->time);
}

static void read_records(struct sw_jit_names *jit, FILE *dump, struct jitdump_header header)
{
	const size_t start_size = offsetof(struct jitdump_record, pid);
	struct jitdump_places places = { 0 };
	struct jitdump_record record;

	for (uint64_t offset = header.size;
	     !fseeko64(dump, (off64_t)offset, SEEK_SET) && fread(&record, start_size, 1, dump) &&
	     record.size >= start_size;
	     offset += record.size) {
		const size_t size = record.size < sizeof(record) ? record.size : sizeof(record) - 1;

		if (fread(&record.pid, 1, size - start_size, dump) != size - start_size)
			break;
		((char *)&record)[size] = 0;
		record.time = header.flags & JITDUMP_COUNTS_CYCLES ? 0 : record.time;
		take_record(jit, &places, &record, size);
	}
	sw_interner_deinit(&places.addresses);
	free(places.names.items);
}

void sw_read_jitdump(struct sw_jit_names *jit, const char *sysroot, const char *path)
{
	char *whole = sw_asprintf("%s%s", sysroot ? sysroot : "", path);
	FILE *dump = open_map(whole);
	struct jitdump_header header;

	free(whole);
	if (!dump)
		return;
	if (fread(&header, sizeof(header), 1, dump) && header.magic == JITDUMP_MAGIC)
		read_records(jit, dump, header);
	fclose(dump);
	sw_range_index_sort(&jit->index);
}

static size_t count_loaded_by(const struct sw_jit_names *jit, uint64_t time)
{
	size_t low = 0, high = jit->times.count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (jit->times.items[middle] <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const char *sw_jit_name(const struct sw_jit_names *jit, uint64_t address, uint64_t time)
{
	const size_t loaded = count_loaded_by(jit, time ? time : UINT64_MAX);
	const struct sw_indexed_range *range =
		loaded ? sw_range_index_find_up_to(&jit->index, address, (uint32_t)loaded - 1)
		       : NULL;

	return range ? sw_interned(&jit->names, range->value) : NULL;
}

bool sw_jit_names_within(const struct sw_jit_names *jit, uint64_t start, uint64_t size)
{
	for (size_t i = 0; i < jit->index.count; i++)
		if (jit->index.items[i].start - start < size)
			return true;
	return false;
}

bool sw_is_anonymous_path(const char *path)
{
	static const char *const prefixes[] = { "/dev/zero", "/memfd:", "/SYSV", "/anon_hugepage" };

	for (size_t i = 0; i < sizeof(prefixes) / sizeof(*prefixes); i++)
		if (!strncmp(path, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}
