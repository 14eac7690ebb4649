/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Linked into each preload. AddressSanitizer's shared runtime refuses to start unless it is the
 * first library, for fear that another has taken over malloc. Ours do not, so this default is safe.
 */
__attribute__((visibility("default"))) const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
	return "verify_asan_link_order=0";
}
