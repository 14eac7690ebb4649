/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/setup/rc_file.h"
#include "cli/setup/installation.h"
#include "util/output.h"

#include <errno.h>
#include <libgen.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *rc_path(const char *home)
{
	const char *folder = home ? NULL : getenv("SYSTEMTAP_DIR");
	const struct passwd *user;

	if (folder && *folder)
		return sw_asprintf("%s/rc", folder);
	if (!home && !(home = getenv("HOME")))
		home = (user = getpwuid(geteuid())) ? user->pw_dir : "";
	return sw_asprintf("%s/.systemtap/rc", home);
}

/* A line that the user has commented out, or added options to, is theirs. */
static bool is_ours(const char *line, size_t size)
{
	int end = 0;

	sscanf(line, " -BMAKEFILES=%*s -I%*s -D" SW_STAMP_MACRO "%*s %n", &end);
	if (!end && strstr(line, SW_MARK_PATTERN))
		sscanf(line, " -BMAKEFILES=%*s -I%*s -B %*s %n", &end);
	return (size_t)end == size && end;
}

static void add_words(struct sw_rc_file *rc, const char *line, unsigned number)
{
	char *text = sw_asprintf("%.*s", (int)strcspn(line, "\n"), line);
	const char *fault = NULL;
	wordexp_t words;

	if (wordexp(text, &words, WRDE_NOCMD | WRDE_UNDEF) == 0) {
		for (size_t i = 0; i < words.we_wordc; i++)
			*SW_PUSH(rc->words) = sw_asprintf("%s", words.we_wordv[i]);
		wordfree(&words);
	} else {
		fault = "stap cannot split this line; mend its quotes or variables";
	}
	if (strchr(text, '\r'))
		fault = "stap takes a carriage return for part of an option; remove it";
	if (fault && !rc->fault)
		rc->fault = sw_asprintf("%s:%u: %s", rc->path, number, fault);
	free(text);
}

static void take_line(struct sw_rc_file *rc, const char *line, size_t size, unsigned number)
{
	/* An editor may have put a byte order mark ahead of our line. It must stay first. */
	size_t mark = strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))
			      ? 0
			      : strlen(BYTE_ORDER_MARK);
	char *expected = sw_rc_line();

	if (is_ours(line + mark, size - mark)) {
		rc->state = rc->state == SW_RC_DISABLED && !strcmp(line, expected) ? SW_RC_ENABLED
										   : SW_RC_STALE;
		size = mark;
	} else {
		add_words(rc, line, number);
	}
	memcpy(SW_EXTEND(rc->others, size), line, size);
	free(expected);
}

/* A line ends in LF, CR LF or CR. */
static void read_lines(FILE *in, struct sw_rc_file *rc)
{
	SW_VECTOR(char) line = { 0 };
	unsigned number = 0;

	for (int byte = getc(in), next; byte != EOF; byte = next) {
		next = getc(in);
		*SW_PUSH(line) = (char)byte;
		if (next == EOF || byte == '\n' || (byte == '\r' && next != '\n')) {
			*SW_PUSH(line) = '\0';
			take_line(rc, line.items, line.count - 1, ++number);
			line.count = 0;
		}
	}
	free(line.items);
}

bool sw_rc_file_init(struct sw_rc_file *rc, const char *home)
{
	FILE *in;
	int error;

	*rc = (struct sw_rc_file){ .path = rc_path(home) };
	in = fopen(rc->path, "re");
	error = in || errno == ENOENT ? 0 : errno;
	if (in) {
		read_lines(in, rc);
		error = ferror(in) ? errno : 0;
		fclose(in);
	}
	*SW_PUSH(rc->words) = NULL;
	errno = error;
	return !error;
}

void sw_rc_file_deinit(struct sw_rc_file *rc)
{
	while (rc->words.count)
		free(rc->words.items[--rc->words.count]);
	free(rc->words.items);
	free(rc->others.items);
	free(rc->fault);
	free(rc->path);
}

/* Under sudo the file may be a user's, and must stay theirs. It must outlast a crash too. */
static bool settle(const struct sw_output *output)
{
	int fd = fileno(output->stream);
	struct stat old;

	if (!output->temporary)
		return true;
	if (!geteuid() && !stat(output->path, &old) && fchown(fd, old.st_uid, old.st_gid))
		return false;
	return !fflush(output->stream) && !fsync(fd);
}

bool sw_rc_file_save(const struct sw_rc_file *rc, bool enabled)
{
	char *folder = sw_asprintf("%s", rc->path), *line;
	bool has_folder = !mkdir(dirname(folder), 0777) || errno == EEXIST;
	struct sw_output output;

	free(folder);
	if (!has_folder || !sw_output_open(&output, rc->path))
		return false;
	/* Ours goes first, so that a last line without a newline needs none. */
	if (enabled) {
		line = sw_rc_line();
		fputs(line, output.stream);
		free(line);
	}
	if (rc->others.count)
		fwrite(rc->others.items, 1, rc->others.count, output.stream);
	if (settle(&output))
		return sw_output_commit(&output);
	sw_output_discard(&output);
	return false;
}
