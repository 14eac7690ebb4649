/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* What the translator pass compiles into a script's module. */
#ifndef SW_EMBEDDED_H
#define SW_EMBEDDED_H

struct sw_embedded_table {
	const char *name; /* "kernel", a module's name, "[vdso]" or a path */
	const char *path; /* of the file when the script was compiled */
	const void *bytes;
	unsigned size;
};

/* There are sw_script.embedded_count. */
extern const struct sw_embedded_table sw_embedded_tables[];

#endif
