/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The translator. The input is an ELF file, perhaps compressed. */
#include "fuzz.h"

#include "translator/translate.h"

#include <stdlib.h>
#include <string.h>

#define NAME "files/input"

static void check_message(void *unused, const char *message)
{
	(void)unused;
	assert(!strncmp(message, NAME ": ", strlen(NAME ": ")) && message[strlen(NAME ": ")]);
}

void fuzz(struct input input)
{
	const struct sw_translate_options options = { .symbols = true,
						      .lines = true,
						      .warn = check_message };
	struct sw_translation result;
	struct sw_table table;

	if (!sw_translate_image(NAME, input.bytes, input.size, &options, &result)) {
		check_message(NULL, result.error);
		/* The verifier's messages would mean that the packer is at fault. */
		assert(!strstr(result.error, "the table"));
		return;
	}
	assert(!sw_table_init(&table, result.bytes, result.size));
	look_around(&table);
	free(result.bytes);
}
