/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The table helper's main loop. A running script asks, through its file in /proc, for the table of
 * each mapped file that it was not compiled with. Each request is answered from the cache, or by
 * parsing the file.
 */
#ifndef SW_TRANSLATOR_LATE_SERVE_H
#define SW_TRANSLATOR_LATE_SERVE_H

/* `channel` is that file, and `path` its name. Returns an exit status once the script has ended. */
int sw_serve_tables(const char *path, int channel);

#endif
