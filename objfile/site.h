/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * What an address means in the source. Because of inlining, one machine frame can stand for several
 * source frames, each with a function, a file and a line. A site is that list.
 */
#ifndef SW_OBJFILE_SITE_H
#define SW_OBJFILE_SITE_H

/* Calls that are inlined deeper than this are left out. */
#define SW_MAX_SITE_FRAMES 64

/* The strings come unchecked from the file, and live as long as the symbolizer. */
struct sw_source_frame {
	const char *function; /* never null: demangled, or "FILE+0xADDRESS" if `symbol` is null */
	const char *symbol;   /* as the object spells it */
	const char *file;     /* null if unknown */
	unsigned line;
	/*
	 * For a lambda whose symbol is only "operator()": where it stands, and that function's
	 * symbol.
	 */
	unsigned lambda_line;
	const char *lambda_host;
};

/* Innermost first: all frames but the last are inlined calls. There is at least one. */
struct sw_site {
	unsigned count;
	struct sw_source_frame frames[SW_MAX_SITE_FRAMES];
};

#endif
