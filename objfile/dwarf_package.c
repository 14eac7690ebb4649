/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "objfile/dwarf_package.h"

#include "objfile/locate.h"
#include "objfile/memory_elf.h"
#include "objfile/package_index.h"
#include "util/memory.h"

#include <dwarf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A unit of DWARF 4 with one entry, as `abbreviations` describes it. */
struct skeleton {
	uint32_t length;
	uint16_t version;
	uint32_t abbreviations;
	uint8_t address_size;
	uint8_t code;
	uint64_t id;
	uint32_t address_base, ranges_base;
	char name[32]; /* slashes in front make it fill the space */
	uint64_t low_pc;
} __attribute__((packed));

#define TWO_BYTE_LEB(value) (((value)&0x7f) | 0x80), ((value) >> 7)

/* With 32-bit addresses, the top half of low_pc reads as padding. */
/* clang-format off */
static unsigned char abbreviations[] = {
	1, DW_TAG_compile_unit, DW_CHILDREN_no,
	TWO_BYTE_LEB(DW_AT_GNU_dwo_id), DW_FORM_data8,
	TWO_BYTE_LEB(DW_AT_GNU_addr_base), DW_FORM_sec_offset,
	TWO_BYTE_LEB(DW_AT_GNU_ranges_base), DW_FORM_sec_offset,
	TWO_BYTE_LEB(DW_AT_GNU_dwo_name), DW_FORM_string,
	DW_AT_low_pc, DW_FORM_addr,
	0, 0, 0
};
/* clang-format on */

struct sw_dwarf_package {
	Elf *elf;
	struct sw_package_index index;
	SW_VECTOR(struct skeleton) skeletons;
	Dwarf *copy; /* of the skeletons, once a unit has been asked for */
	int copy_fd; /* or -1 */
	int unit_fd; /* which every skeleton names: each .dwo file takes its place in turn */
};

static struct sw_dwarf_package *open_beside(const char *path, size_t length)
{
	struct sw_dwarf_package package = { .copy_fd = -1, .unit_fd = -1 };
	char *name = sw_asprintf("%.*s.dwp", (int)length, path);

	package.elf = sw_map_elf(name);
	free(name);
	if (sw_package_index_init(&package.index, package.elf))
		return sw_duplicate(&package, sizeof(package));
	elf_end(package.elf);
	return NULL;
}

static struct sw_dwarf_package *open_for(const char *path)
{
	struct sw_dwarf_package *package = path ? open_beside(path, strlen(path)) : NULL;
	const char *suffix = path ? strrchr(path, '.') : NULL;

	if (!package && suffix && !strcmp(suffix, ".debug"))
		package = open_beside(path, (size_t)(suffix - path));
	return package;
}

struct sw_dwarf_package *sw_dwarf_package_open(const char *path, const char *debug_path)
{
	struct sw_dwarf_package *package = open_for(path);
	char *resolved = path && !package ? realpath(path, NULL) : NULL;

	package = package ? package : open_for(resolved);
	free(resolved);
	return package ? package : open_for(debug_path);
}

void sw_dwarf_package_close(struct sw_dwarf_package *package)
{
	if (!package)
		return;
	dwarf_end(package->copy);
	if (package->copy_fd >= 0)
		close(package->copy_fd);
	if (package->unit_fd >= 0)
		close(package->unit_fd);
	elf_end(package->elf);
	free(package->skeletons.items);
	free(package);
}

static uint32_t offset_in(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) ? 0 : (uint32_t)value;
}

static void add_skeleton(struct sw_dwarf_package *package, Dwarf_Die *root, const char *name)
{
	struct skeleton skeleton = { .length = sizeof(skeleton) - sizeof(skeleton.length),
				     .version = 4,
				     .code = 1 };
	size_t size = strlen(name) + 1;
	Dwarf_Addr low_pc = 0;
	uint64_t id = 0;

	dwarf_cu_info(root->cu, NULL, NULL, NULL, NULL, &id, &skeleton.address_size, NULL);
	dwarf_lowpc(root, &low_pc);
	skeleton.id = id;
	skeleton.low_pc = low_pc;
	skeleton.address_base =
		offset_in(root, DW_AT_addr_base) | offset_in(root, DW_AT_GNU_addr_base);
	skeleton.ranges_base = offset_in(root, DW_AT_GNU_ranges_base);
	memset(skeleton.name, '/', sizeof(skeleton.name));
	memcpy(skeleton.name + sizeof(skeleton.name) - size, name, size);
	*SW_PUSH(package->skeletons) = skeleton;
}

static int write_skeletons(const struct sw_dwarf_package *package, Elf *original)
{
	struct sw_contents addresses = sw_libelf_section(original, ".debug_addr");
	struct sw_contents ranges = sw_libelf_section(original, ".debug_ranges");
	const struct sw_named_section sections[] = {
		{ ".debug_info", package->skeletons.items,
		  package->skeletons.count * sizeof(struct skeleton) },
		{ ".debug_abbrev", abbreviations, sizeof(abbreviations) },
		{ ".debug_addr", addresses.bytes, addresses.size },
		{ ".debug_ranges", ranges.bytes, ranges.size },
	};

	return sw_memory_elf(original, sections, SW_COUNT(sections));
}

static void copy_skeletons(struct sw_dwarf_package *package, Dwarf *dwarf)
{
	char *name = sw_path_of_descriptor(package->unit_fd);
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	uint8_t type;

	while (dwarf_get_units(dwarf, unit, &unit, NULL, &type, &root, NULL) == 0)
		if (type == DW_UT_skeleton)
			add_skeleton(package, &root, name);
	free(name);
	package->copy_fd = write_skeletons(package, dwarf_getelf(dwarf));
	if (package->copy_fd >= 0)
		package->copy = dwarf_begin(package->copy_fd, DWARF_C_READ);
}

/* libdw opens the .dwo file when it is first asked for the skeleton's unit. */
static bool follow_copy(struct sw_dwarf_package *package, uint64_t id, Dwarf_Die *root)
{
	size_t number = 0;
	Dwarf_Die copy;

	while (number < package->skeletons.count && package->skeletons.items[number].id != id)
		number++;
	return dwarf_offdie(package->copy,
			    number * sizeof(struct skeleton) + offsetof(struct skeleton, code),
			    &copy) &&
	       dwarf_cu_info(copy.cu, NULL, NULL, NULL, root, NULL, NULL, NULL) == 0 && root->addr;
}

bool sw_dwarf_package_unit(struct sw_dwarf_package *package, Dwarf_Die *skeleton, Dwarf_Die *root)
{
	uint64_t id = 0;
	bool is_in_place;
	int fd;

	dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
	fd = sw_package_extract(&package->index, id);
	if (fd < 0)
		return false;
	if (package->unit_fd < 0) {
		package->unit_fd = fd;
		copy_skeletons(package, dwarf_cu_getdwarf(skeleton->cu));
		return follow_copy(package, id, root);
	}
	is_in_place = dup3(fd, package->unit_fd, O_CLOEXEC) >= 0;
	close(fd);
	return is_in_place && follow_copy(package, id, root);
}
