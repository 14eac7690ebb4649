/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "translator/pass/embed.h"
#include "objfile/debug_file.h"
#include "objfile/locate.h"
#include "runtime/unwind/table/table.h"
#include "translator/emit.h"
#include "translator/pass/stap_process.h"
#include "translator/translate.h"
#include "util/message.h"
#include "runtime/unwind/cpu/machines.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define VDSO_NAME "[vdso]"

struct entry {
	const char *name, *path;
	size_t size;
};

struct embedding {
	FILE *out;
	const struct sw_target_kernel *kernel;
	struct sw_translate_options options;
	SW_VECTOR(struct entry) entries;
};

static bool runs(const struct sw_target_kernel *kernel, const char *cpu)
{
	char *list = sw_asprintf(" %s ", kernel->cpus), *word = sw_asprintf(" %s ", cpu);
	bool found = strstr(list, word);

	free(list);
	free(word);
	return found;
}

static void add_table(struct embedding *embedding, const char *name, const char *path,
		      const struct sw_translation *table)
{
	const struct sw_table_header *header = table->bytes;
	char *variable = sw_asprintf("sw_table_%zu", embedding->entries.count);
	const char *cpu = sw_cpu_for_machine(header->elf_machine)->name;

	if (runs(embedding->kernel, cpu)) {
		sw_emit_table(embedding->out, variable, table->bytes, table->size);
		*SW_PUSH(embedding->entries) = (struct entry){ name, path, table->size };
	} else {
		sw_warn("%s: built for %s, which the target cannot run", path, cpu);
	}
	free(variable);
	free(table->bytes);
}

static void add_own_vdso(struct embedding *embedding)
{
	struct sw_translation table;
	size_t size;
	const void *image = sw_own_vdso(&size);

	if (image && sw_translate_image(VDSO_NAME, image, size, &embedding->options, &table))
		add_table(embedding, VDSO_NAME, VDSO_NAME, &table);
}

/* stap does not list the vDSO. Finding none is no fault: the helper can supply it later. */
static void add_vdsos(struct embedding *embedding, const char *listed_vmlinux)
{
	const struct sw_target_kernel *kernel = embedding->kernel;
	/* Linux 7.0 renamed those of x86. */
	static const char *const x86_images[] = { "vdso_image_64", "vdso_image_32", "vdso64_image",
						  "vdso32_image", NULL };
	static const char *const arm_images[] = { "vdso_start", "vdso32_start", NULL };
	const char *const *images = runs(kernel, "i386") ? x86_images : arm_images;
	char *vmlinux = listed_vmlinux ? sw_asprintf("%s", listed_vmlinux)
				       : sw_find_vmlinux(kernel->tree, kernel->release);
	size_t tables_before = embedding->entries.count;
	struct sw_translation table;
	struct utsname host;

	for (size_t i = 0; vmlinux && images[i]; i++)
		if (sw_translate_vdso(vmlinux, images[i], &embedding->options, &table))
			add_table(embedding, VDSO_NAME, VDSO_NAME, &table);
	/* There may be no vmlinux, or only one without symbols. */
	if (embedding->entries.count == tables_before && !uname(&host) &&
	    !strcmp(host.release, kernel->release))
		add_own_vdso(embedding);
	free(vmlinux);
}

static void write_list(const struct embedding *embedding)
{
	FILE *out = embedding->out;

	fputs("const struct sw_embedded_table sw_embedded_tables[] = {\n", out);
	for (size_t i = 0; i < embedding->entries.count; i++) {
		const struct entry *entry = &embedding->entries.items[i];

		fputs("\t{ ", out);
		sw_emit_literal(out, entry->name, strlen(entry->name));
		fputs(", ", out);
		sw_emit_literal(out, entry->path, strlen(entry->path));
		fprintf(out, ", sw_table_%zu, %zu },\n", i, entry->size);
	}
	fputs("\t{ 0 }\n};\n", out);
}

/* From malloc. */
static char *debug_path(const struct sw_stap_process *stap)
{
	const char *given = getenv("SYSTEMTAP_DEBUGINFO_PATH");

	return given ? sw_asprintf("%s", given) : sw_debug_folders(stap->sysroot);
}

size_t sw_embed_tables(FILE *out, const struct sw_stap_objects *objects, const bool needs[SW_NEEDS],
		       const struct sw_target_kernel *kernel)
{
	struct embedding embedding = { .out = out,
				       .kernel = kernel,
				       .options = sw_default_translate_options() };
	char *vmlinux = NULL, *debug_folders;
	struct sw_stap_process stap;

	sw_stap_process_init(&stap);
	sw_explain_dropped_files(&stap, objects);
	embedding.options.symbols = needs[SW_NEED_SYMBOLS];
	embedding.options.lines = needs[SW_NEED_LINES];
	embedding.options.debug_path = debug_folders = debug_path(&stap);
	/* The folder of overrides is on the include path. */
	fputs("#include <../../embedded.h>\n", out);
	for (size_t i = 0; i < objects->list.count; i++) {
		const struct sw_stap_object *object = &objects->list.items[i];
		char *path = sw_path_on_host(&stap, object->path);
		struct sw_translation table;

		if (sw_translate(path, -1, &embedding.options, &table))
			add_table(&embedding, object->name, object->path, &table);
		else
			sw_warn("%s", table.error);
		if (!vmlinux && !strcmp(object->name, "kernel"))
			vmlinux = path;
		else
			free(path);
	}
	if (needs[SW_NEED_USER_STACKS])
		add_vdsos(&embedding, vmlinux);
	write_list(&embedding);
	free(embedding.entries.items);
	free(vmlinux);
	free(debug_folders);
	sw_stap_process_deinit(&stap);
	return embedding.entries.count;
}
