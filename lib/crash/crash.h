/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * When a program gets a fatal signal, the library writes a report with its stack. The heap and any
 * lock may be damaged by then, so the library uses neither. It writes a draft, with addresses only,
 * and leaves the names to another process:
 *
 *   - the watcher, which `stapwind catch` starts beside the program, and which therefore keeps the
 *     root folder, the rights and the standard error that the program may have given up; or else
 *   - `stapwind SW_NAMING_COMMAND`, which the library runs.
 *
 * This header is what the library and the command agree on. They may be of different releases, so
 * kinds of line may be added to a draft, but none may change:
 *
 *   NUMBER PC FLAGS ADDRESS BUILD-ID PATH   A frame. ADDRESS is PC as linked, a BUILD-ID of "-" is
 *                                           unknown, and PATH may be empty.
 *   >TEXT                                   A line of the report, as it is.
 *   =PID>TEXT                               The same, after the id in the perf map's name.
 *   @THREAD PC REGISTER...                  The crashed thread's pthread_t, and its registers in
 * the order of their DWARF numbers.
 *
 * Numbers are in hex. The watcher wants a line with its secret first, and answers with one byte
 * once the report is written.
 */
#ifndef SW_LIB_CRASH_CRASH_H
#define SW_LIB_CRASH_CRASH_H

#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define SW_NAMING_COMMAND "name-frames"
#define SW_NAMING_SECONDS 30
#define SW_DRAFT_TEXT ">"
#define SW_DRAFT_PROCESS "="
#define SW_DRAFT_THREAD "@"

/* The path of `stapwind`, if it is not the installed one. */
#define SW_COMMAND_VARIABLE "STAPWIND_COMMAND"
/* The absolute path of a file that takes the place of standard error. */
#define SW_OUTPUT_VARIABLE "STAPWIND_CATCH_OUTPUT"
/*
 * The watcher's secret, in hex. Its first digits are the watcher's id, which is public. Each
 * process locks the output file's byte of that number, to keep the watcher from leaving.
 */
#define SW_WATCHER_VARIABLE "STAPWIND_CATCH_WATCHER"
#define SW_WATCHER_ID_DIGITS 7
#define SW_WATCHER_SECRET_DIGITS 40

/* An abstract socket, which needs no folder. Returns the address's size. */
static inline socklen_t sw_watcher_address(const char *secret, struct sockaddr_un *address)
{
	static const char prefix[] = "\0stapwind-catch-";

	address->sun_family = AF_UNIX;
	memcpy(address->sun_path, prefix, sizeof(prefix) - 1);
	memcpy(address->sun_path + sizeof(prefix) - 1, secret, SW_WATCHER_ID_DIGITS);
	return offsetof(struct sockaddr_un, sun_path) + sizeof(prefix) - 1 + SW_WATCHER_ID_DIGITS;
}

static inline long sw_watcher_id(const char *secret)
{
	long id = 0;

	for (int i = 0; i < SW_WATCHER_ID_DIGITS && secret[i]; i++)
		id = id << 4 | ((secret[i] <= '9' ? secret[i] : secret[i] + 9) & 0xf);
	return id;
}

#endif
