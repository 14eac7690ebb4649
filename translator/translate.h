/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Turns an ELF object (a program, a library, vmlinux or a kernel module, compressed or not) into
 * the table of runtime/unwind/table/table.h. Running out of memory ends the process.
 */
#ifndef SW_TRANSLATOR_TRANSLATE_H
#define SW_TRANSLATOR_TRANSLATE_H

#include "translator/translation.h"

/*
 * Reads the file open as `fd`, which stays open and keeps its position, or with -1 opens `name`.
 * Either way, `name` appears in messages and tells where a debug link is followed from.
 */
bool sw_translate(const char *name, int fd, const struct sw_translate_options *options,
		  struct sw_translation *result);

/* The same for the bytes of an ELF file. */
bool sw_translate_image(const char *name, const void *image, size_t size,
			const struct sw_translate_options *options, struct sw_translation *result);

/*
 * The same for the vDSO that vmlinux holds as `symbol`: on x86 "vdso_image_64" or
 * "vdso_image_32", on ARM "vdso_start" or "vdso32_start".
 */
bool sw_translate_vdso(const char *vmlinux, const char *symbol,
		       const struct sw_translate_options *options, struct sw_translation *result);

/* Rules alone, with debug files looked for and warnings printed. */
struct sw_translate_options sw_default_translate_options(void);

#endif
