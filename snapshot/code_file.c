/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "snapshot/code_file.h"

#include "objfile/debug_file.h"
#include "translator/translate.h"
#include "util/memory.h"

#include <stdlib.h>

char *sw_code_file_translate(struct sw_code_file *file, const char *path, int fd,
			     const char *sysroot)
{
	char *folders = sw_debug_folders(sysroot);
	struct sw_translate_options options = { .find_debug_file = true, .debug_path = folders };
	struct sw_translation translation;
	const bool translated = sw_translate(path, fd, &options, &translation);
	const char *fault =
		translated ? sw_table_init(&file->table, translation.bytes, translation.size)
			   : NULL;

	free(folders);
	if (!translated)
		return sw_asprintf("%s", translation.error);
	if (fault) {
		free(translation.bytes);
		return sw_asprintf("%s: %s", path, fault);
	}
	file->table_bytes = translation.bytes;
	return NULL;
}

void sw_code_file_rule(const struct sw_code_file *file, const struct sw_cpu *cpu, sw_u64 offset,
		       struct sw_rule *rule)
{
	const struct sw_span *span = file && file->table_bytes && file->table.cpu == cpu
					     ? sw_table_code_span(&file->table, offset, 1)
					     : NULL;

	if (span)
		sw_table_rule(&file->table, span, offset - span->file_offset, rule);
	else
		sw_rule_init(rule, SW_RULE_NONE);
}
