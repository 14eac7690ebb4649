/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stap's rc file, through `enable` and `disable`. */
#include "text.h"

#include "cli/setup/rc_file.h"

#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

#define FOLDER "files/tmp"
#define RC FOLDER "/rc"

/* libc's would look at the machine's folders and users. Here a line is one word, or unsound. */
int __wrap_wordexp(const char *text, wordexp_t *words, int flags)
{
	assert(flags & WRDE_NOCMD);
	if (strchr(text, '\''))
		return WRDE_SYNTAX;
	*words = (wordexp_t){ .we_wordc = 1, .we_wordv = sw_duplicate(&text, sizeof(text)) };
	return 0;
}

void __wrap_wordfree(wordexp_t *words)
{
	free(words->we_wordv);
}

/* Waiting for the disk would take most of the run. */
int __wrap_fsync(int fd)
{
	(void)fd;
	return 0;
}

/* Returns the state in which it found the file. */
static enum sw_rc_state set_enabled(bool enabled)
{
	struct sw_rc_file rc;
	enum sw_rc_state state;

	assert(sw_rc_file_init(&rc, NULL) && !rc.words.items[rc.words.count - 1]);
	assert(!rc.fault || !strncmp(rc.fault, RC ":", strlen(RC ":")));
	assert(sw_rc_file_save(&rc, enabled));
	state = rc.state;
	sw_rc_file_deinit(&rc);
	return state;
}

static bool rc_holds(struct input expected)
{
	struct input found = read_output(RC);
	bool is_same =
		found.size == expected.size && !memcmp(found.bytes, expected.bytes, found.size);

	drop(found);
	return is_same;
}

void read_rc_file(struct input input, FILE *in, unsigned parameter)
{
	struct input disabled;

	(void)in, (void)parameter;
	setenv("SYSTEMTAP_DIR", FOLDER, 1);
	write_input(RC, input);
	assert(set_enabled(false) != SW_RC_DISABLED || rc_holds(input));
	disabled = read_output(RC);
	assert(set_enabled(true) == SW_RC_DISABLED);
	assert(set_enabled(false) == SW_RC_ENABLED);
	assert(rc_holds(disabled));
	drop(disabled);
}
