/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/writers/writers.h"

#include "runtime/unwind/base.h"

#include <string.h>

sw_profile_writer *sw_profile_writer_for(const char *path)
{
	static const struct {
		const char *extension;
		sw_profile_writer *write;
	} formats[] = { { ".html", sw_write_html },
			{ ".svg", sw_write_svg },
			{ ".folded", sw_write_folded },
			{ ".pb.gz", sw_write_pprof } };
	size_t size = strlen(path);

	for (size_t i = 0; i < SW_COUNT(formats); i++) {
		size_t tail = strlen(formats[i].extension);

		if (size >= tail && !strcmp(path + size - tail, formats[i].extension))
			return formats[i].write;
	}
	return NULL;
}
