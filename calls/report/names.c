/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "calls/report/names.h"

#include "objfile/demangle.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void sw_names_deinit(struct sw_names *names)
{
	for (size_t i = 0; i < names->files.count; i++)
		sw_symbolizer_destroy(names->files.items[i].symbolizer);
	for (size_t i = 0; i < names->functions.count; i++)
		free(names->functions.items[i]);
	for (size_t i = 0; i < names->places.count; i++)
		free(names->places.items[i]);
	free(names->files.items);
	free(names->functions.items);
	free(names->places.items);
	sw_interner_deinit(&names->texts);
	sw_interner_deinit(&names->file_keys);
	sw_interner_deinit(&names->function_keys);
	sw_interner_deinit(&names->place_keys);
}

uint32_t sw_names_file(struct sw_names *names, const char *path,
		       const struct sw_event_list *build_id)
{
	char hex[2 * SW_EVENT_MAX_ITEMS + 1] = "", *kept = sw_path_without_deleted(path);
	uint32_t key[2], number;

	for (size_t i = 0; build_id && i < build_id->count; i++)
		sprintf(hex + 2 * i, "%02x", (uint8_t)build_id->items[i]);
	key[0] = sw_intern_text(&names->texts, kept);
	key[1] = sw_intern_text(&names->texts, hex);
	free(kept);
	number = sw_intern(&names->file_keys, key, sizeof(key));
	if (number == names->files.count)
		*SW_PUSH(names->files) =
			(struct sw_traced_file){ .path = sw_interned(&names->texts, key[0]),
						 .build_id = sw_interned(&names->texts, key[1]) };
	return number;
}

const struct sw_module *sw_module_at(const struct sw_modules *modules, uint64_t address,
				     bool only_never_unloaded)
{
	for (size_t i = modules->count; i--;) {
		const struct sw_module *module = &modules->items[i];

		if (address - module->start < module->size &&
		    (module->is_never_unloaded || !only_never_unloaded))
			return module;
	}
	return NULL;
}

static struct sw_symbolizer *symbolizer_of(struct sw_traced_file *file)
{
	const struct sw_wanted_object wanted = { .path = file->path,
						 .build_id =
							 *file->build_id ? file->build_id : NULL };

	if (file->symbolizer)
		return file->symbolizer;
	file->symbolizer = sw_symbolizer_create(&wanted);
	if (sw_symbolizer_problem(file->symbolizer) && *file->path == '/')
		sw_warn_printable("no names from %s", sw_symbolizer_problem(file->symbolizer));
	return file->symbolizer;
}

/*
 * A compiler's pieces and copies of a function (f.cold, f.part.0) are that function. A lambda keeps
 * its bare name, which sw_is_same_function can find in its symbol.
 */
static char *whole_name(const struct sw_source_frame *frame)
{
	char *name = sw_printable(frame->lambda_host && !sw_is_mangled(frame->symbol)
					  ? frame->symbol
					  : frame->function),
	     *suffix = strstr(name, " [clone .");

	if (!suffix && frame->symbol && *name && !strcmp(frame->symbol, name))
		suffix = strchr(name + 1, '.');
	if (suffix)
		*suffix = 0;
	return name;
}

static const struct sw_function *function_of(struct sw_names *names, uint32_t file,
					     uint64_t address, const struct sw_source_frame *frame)
{
	char *name = whole_name(frame);
	const uint32_t key[] = { file, sw_intern_text(&names->texts, name) };
	uint32_t number = sw_intern(&names->function_keys, key, sizeof(key));
	const struct sw_function function = { .name = sw_interned(&names->texts, key[1]),
					      .symbol = frame->symbol,
					      .source = frame->file,
					      .address = address,
					      .file = file,
					      .number = number,
					      .is_named = frame->symbol };

	free(name);
	if (number == names->functions.count)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(names->functions) = sw_duplicate(&function, sizeof(function));
	return names->functions.items[number];
}

const struct sw_function *sw_names_note(struct sw_names *names, const char *text)
{
	const struct sw_source_frame frame = { .function = text, .symbol = text };

	return function_of(names, sw_names_file(names, "", NULL), 0, &frame);
}

static struct sw_place *describe(struct sw_names *names, const struct sw_module *module,
				 uint64_t address)
{
	uint32_t file = module ? module->file : sw_names_file(names, "", NULL);
	char bare[sizeof("0x") + 2 * sizeof(address)];
	struct sw_site site = { .count = 1, .frames = { { .function = bare } } };
	struct sw_place *place;

	sprintf(bare, "0x%" PRIx64, address);
	if (module)
		sw_symbolize(symbolizer_of(&names->files.items[file]), address, &site);
	place = sw_calloc(1, sizeof(*place) + site.count * sizeof(*place->frames));
	place->has_lines = site.frames[0].file;
	while (place->count < site.count) {
		const struct sw_source_frame *frame = &site.frames[site.count - 1 - place->count];

		place->frames[place->count++] =
			(struct sw_place_frame){ function_of(names, file, address, frame),
						 frame->line };
	}
	return place;
}

const struct sw_place *sw_names_place(struct sw_names *names, const struct sw_module *module,
				      uint64_t address)
{
	const uint64_t key[] = { module ? module->file : UINT64_MAX,
				 module ? address - module->bias : address };
	uint32_t number = sw_intern(&names->place_keys, key, sizeof(key));

	if (number == names->places.count)
		/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers */
		*SW_PUSH(names->places) = describe(names, module, key[1]);
	return names->places.items[number];
}

bool sw_is_same_function(const struct sw_function *inlined, const struct sw_function *symbol)
{
	size_t size;

	if (inlined->name == symbol->name)
		return true;
	size = strlen(inlined->name);
	for (const char *at = symbol->name; size && (at = strstr(at, inlined->name)); at++)
		if ((at == symbol->name || at[-1] == ':' || at[-1] == ' ') &&
		    (at[size] == '(' || at[size] == '<' || at[size] == '['))
			return true;
	return false;
}
