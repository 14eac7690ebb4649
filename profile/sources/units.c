/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/sources/units.h"

#include "objfile/decompress.h"
#include "objfile/demangle.h"
#include "snapshot/live/process.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void sw_unit_namer_deinit(struct sw_unit_namer *namer)
{
	for (uint32_t i = 0; i < namer->symbolizers.count; i++)
		sw_symbolizer_destroy(namer->symbolizers.items[i]);
	sw_jit_processes_deinit(&namer->jits);
	free(namer->symbolizers.items);
	sw_interner_deinit(&namer->files);
}

static const char *name_of(const struct sw_unit *unit)
{
	if (unit->kind == SW_UNIT_KERNEL)
		return "vmlinux";
	return unit->path ? unit->path : "[unknown]";
}

static const char *anchor_of(const struct sw_unit *unit)
{
	return unit->anchor ? unit->anchor : "_stext";
}

/* The profiled process ran under this kernel, so most likely it had the vDSO that we have. */
static struct sw_symbolizer *open_vdso(const struct sw_unit *unit)
{
	size_t size;
	const void *image = sw_own_vdso(&size);
	int fd = image ? sw_memory_file(image, size) : -1;
	char *path = fd < 0 ? NULL : sw_if_right_file(sw_path_of_descriptor(fd), unit->build_id);
	struct sw_symbolizer *symbolizer = sw_symbolizer_create_for_file(name_of(unit), path, NULL);

	free(path);
	if (fd >= 0)
		close(fd);
	return symbolizer;
}

/* While a process runs, its own files can be reached below this, even in a container. */
static char *root_of(uint32_t pid)
{
	return sw_asprintf("/proc/%" PRIu32 "/root", pid);
}

/*
 * True if the process sees another file at the unit's path than we do, as in a container. That is
 * asked only for a file with no build-id, since the build-id tells for any other.
 */
static bool is_other_file(const struct sw_unit *unit, uint32_t pid, struct stat *theirs)
{
	char *root = root_of(pid), *path = sw_asprintf("%s%s", root, name_of(unit));
	struct stat ours;
	bool differs = unit->kind == SW_UNIT_USER && !unit->build_id && !stat(path, theirs) &&
		       (stat(name_of(unit), &ours) || ours.st_dev != theirs->st_dev ||
			ours.st_ino != theirs->st_ino);

	free(path);
	free(root);
	return differs;
}

static struct sw_symbolizer *open_in_root(const struct sw_unit *unit, uint32_t pid)
{
	char *root = root_of(pid);
	struct sw_wanted_object wanted = { name_of(unit), unit->build_id, root };
	struct sw_symbolizer *symbolizer = sw_symbolizer_create(&wanted);

	free(root);
	return symbolizer;
}

static struct sw_symbolizer *open_user_file(const struct sw_unit *unit, uint32_t pid)
{
	struct sw_wanted_object wanted = { name_of(unit), unit->build_id, NULL };
	struct sw_symbolizer *symbolizer = sw_symbolizer_create(&wanted), *contained;

	if (!sw_symbolizer_problem(symbolizer) || !unit->build_id)
		return symbolizer;
	contained = open_in_root(unit, pid);
	if (sw_symbolizer_problem(contained)) {
		sw_symbolizer_destroy(contained);
		return symbolizer;
	}
	sw_symbolizer_destroy(symbolizer);
	return contained;
}

static struct sw_symbolizer *open_file(const struct sw_unit_namer *namer,
				       const struct sw_unit *unit, uint32_t pid, bool only_in_root)
{
	struct sw_symbolizer *symbolizer;
	char *path = NULL;

	if (unit->is_located) {
		path = unit->found_path
			       ? NULL
			       : sw_locate_by_build_id(unit->build_id, namer->sysroot, true);
		symbolizer = sw_symbolizer_create_for_file(
			name_of(unit), path ? path : unit->found_path, namer->sysroot);
		free(path);
		return symbolizer;
	}
	if (unit->kind == SW_UNIT_USER && *name_of(unit) != '[') {
		symbolizer = only_in_root ? open_in_root(unit, pid) : open_user_file(unit, pid);
		if (sw_symbolizer_problem(symbolizer))
			sw_warn_printable("%s; its frames have no lines",
					  sw_symbolizer_problem(symbolizer));
		return symbolizer;
	}
	/* The kernel, modules and the vDSO have no path, so only a build-id identifies them. */
	if (unit->build_id && unit->kind == SW_UNIT_USER)
		return open_vdso(unit);
	if (unit->build_id)
		path = sw_locate_kernel_file(namer->kernel_release,
					     unit->kind == SW_UNIT_MODULE ? name_of(unit) : NULL,
					     unit->build_id);
	if (!path && namer->sysroot)
		path = sw_locate_by_build_id(unit->build_id, namer->sysroot, true);
	symbolizer = sw_symbolizer_create_for_file(name_of(unit), path, NULL);
	free(path);
	return symbolizer;
}

/* Equal for units that come from one file. */
static char *file_key(const struct sw_unit *unit, const struct stat *theirs)
{
	if (unit->found_path)
		return sw_asprintf("%s", unit->found_path);
	if (theirs)
		return sw_asprintf("%d %jx:%jx %s", unit->kind, (uintmax_t)theirs->st_dev,
				   (uintmax_t)theirs->st_ino, name_of(unit));
	return sw_asprintf("%d %s %s", unit->kind, unit->build_id ? unit->build_id : "-",
			   name_of(unit));
}

static void open_unit(struct sw_unit_namer *namer, struct sw_unit *unit, uint32_t pid)
{
	struct stat theirs;
	bool only_in_root = !unit->is_located && is_other_file(unit, pid, &theirs);
	char *key = file_key(unit, only_in_root ? &theirs : NULL);
	uint32_t file = sw_intern_text(&namer->files, key);

	free(key);
	if (file == namer->symbolizers.count)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers */
		*SW_PUSH(namer->symbolizers) = open_file(namer, unit, pid, only_in_root);
	unit->symbolizer = namer->symbolizers.items[file];
	unit->object = sw_profile_add_object(
		namer->profile, name_of(unit), unit->build_id,
		unit->kind == SW_UNIT_USER ? SW_CODE_USER : SW_CODE_KERNEL,
		sw_symbolizer_code_start(unit->kind == SW_UNIT_USER ? unit->symbolizer : NULL));
	if (unit->kind == SW_UNIT_KERNEL)
		unit->has_base =
			sw_symbolizer_symbol(unit->symbolizer, anchor_of(unit), &unit->base);
	else if (unit->kind == SW_UNIT_MODULE && unit->section)
		unit->has_base =
			sw_symbolizer_section(unit->symbolizer, unit->section, &unit->base);
}

static bool address_as_linked(const struct sw_unit *unit, uint64_t offset, uint64_t *address)
{
	if (unit->kind == SW_UNIT_USER)
		return sw_symbolizer_file_offset(unit->symbolizer, offset, address);
	*address = unit->base + offset;
	return unit->has_base;
}

static char *name_without_file(const struct sw_unit *unit, const struct sw_unit_site *frame)
{
	if (frame->symbol)
		return sw_demangle(frame->symbol);
	if (unit->section)
		return sw_asprintf("%s(%s)+0x%" PRIx64, basename(name_of(unit)), unit->section,
				   frame->offset);
	return sw_asprintf("%s+0x%" PRIx64,
			   unit->kind == SW_UNIT_KERNEL ? anchor_of(unit) : basename(name_of(unit)),
			   frame->offset);
}

static uint32_t name_file_site(struct sw_unit_namer *namer, const struct sw_unit *unit,
			       const struct sw_unit_site *frame)
{
	struct sw_site site = { .count = 1 };
	struct sw_source_frame *outer;
	char *name = NULL;
	uint64_t address = 0;
	uint32_t location;

	if (address_as_linked(unit, frame->offset, &address))
		sw_symbolize(unit->symbolizer, address, &site);
	outer = &site.frames[site.count - 1];
	/* Only in user space does an address as linked mean something to the reader. */
	if (!outer->symbol && (frame->symbol || !outer->function || unit->kind != SW_UNIT_USER)) {
		outer->function = name = name_without_file(unit, frame);
		outer->symbol = frame->symbol;
	} else if (!outer->symbol) {
		/* All addresses of a function without a name take that of its start. */
		outer->function = name = sw_asprintf("%s+0x%" PRIx64, basename(name_of(unit)),
						     sw_function_start(unit->symbolizer, address));
	}
	location = sw_profile_add_location(namer->profile, unit->object, frame->offset,
					   frame->inexact, &site);
	free(name);
	return location;
}

/* The kernel has anonymous code too: BPF programs and trampolines. */
static uint32_t name_anonymous_site(struct sw_unit_namer *namer, const struct sw_unit_site *frame,
				    uint32_t pid, uint64_t time)
{
	bool in_kernel = pid == SW_KERNEL_PID;
	const char *known =
		in_kernel ? NULL
			  : sw_jit_name(sw_jit_names_of(&namer->jits, pid, namer->is_offline,
							namer->sysroot),
					frame->offset, time);
	char *address = sw_asprintf("[anonymous]+0x%" PRIx64, frame->offset);
	struct sw_site site = { .count = 1 };
	uint32_t object = sw_profile_add_fileless_object(namer->profile, "[anonymous]",
							 in_kernel ? SW_CODE_KERNEL : SW_CODE_JIT);
	uint32_t location;

	site.frames[0].function = known ? known : frame->symbol ? frame->symbol : address;
	location = sw_profile_add_location(namer->profile, object, frame->offset, frame->inexact,
					   &site);
	free(address);
	return location;
}

/* The file is part of the name, as many have a function called <module> or run. */
static uint32_t name_python_site(struct sw_profile *profile, const struct sw_unit *unit,
				 const struct sw_unit_site *frame)
{
	char *name = sw_asprintf("%s (%s)", frame->symbol ? frame->symbol : "?",
				 basename(name_of(unit)));
	const struct sw_site site = {
		1, { { .function = name, .file = unit->path, .line = (unsigned)frame->offset } }
	};
	const uint32_t location = sw_profile_add_location(
		profile, sw_profile_add_fileless_object(profile, "[python]", SW_CODE_PYTHON), 0,
		frame->inexact, &site);

	free(name);
	return location;
}

uint32_t sw_name_site(struct sw_unit_namer *namer, struct sw_unit *unit,
		      const struct sw_unit_site *frame, uint32_t pid, uint64_t time)
{
	if (unit->kind == SW_UNIT_ANONYMOUS)
		return name_anonymous_site(namer, frame, pid, time);
	if (unit->kind == SW_UNIT_PYTHON)
		return name_python_site(namer->profile, unit, frame);
	if (!unit->symbolizer)
		open_unit(namer, unit, pid);
	return name_file_site(namer, unit, frame);
}
