/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "profile/writers/writers.h"

#include "runtime/unwind/base.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

char *sw_amount_text(const struct sw_profile *profile, uint64_t weight, uint64_t count)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	double time = (double)(weight * profile->period);
	size_t unit = 0;

	for (; time >= 1000 && unit + 1 < SW_COUNT(units); unit++)
		time /= 1000;
	if (profile->period)
		return sw_asprintf("%.*f %s, %" PRIu64 " %s", time < 10 ? 2 : 1, time, units[unit],
				   count, profile->counted);
	if (strcmp(profile->measure, profile->counted) != 0)
		return sw_asprintf("%" PRIu64 " %s, %" PRIu64 " %s", weight, profile->unit, count,
				   profile->counted);
	return sw_asprintf("%" PRIu64 " %s", count, profile->counted);
}

char *sw_total_text(const struct sw_profile *profile)
{
	const bool has_title = strcmp(profile->measure, profile->counted) != 0;
	char *amount = sw_amount_text(profile, profile->weight, profile->count);
	char *base = sw_amount_text(profile, profile->base_weight, profile->base_count);
	char *text = sw_asprintf("%s%s%s%s%s", has_title ? profile->measure : "",
				 !has_title	   ? ""
				 : profile->period ? " time: "
						   : ": ",
				 amount, profile->base_weight ? "; the base has " : "",
				 profile->base_weight ? base : "");

	free(amount);
	free(base);
	return text;
}

static const struct format {
	const char *extension;
	sw_profile_writer *write;
} formats[] = { { ".html", sw_write_html },
		{ ".svg", sw_write_svg },
		{ ".folded", sw_write_folded },
		{ ".pb.gz", sw_write_pprof },
		{ "", NULL } };

static const struct format *format_of(const char *path)
{
	const struct format *format = formats;
	const size_t size = strlen(path);

	while (size < strlen(format->extension) ||
	       strcmp(path + size - strlen(format->extension), format->extension) != 0)
		format++;
	return format;
}

sw_profile_writer *sw_profile_writer_for(const char *path)
{
	return format_of(path)->write;
}

const char *sw_profile_extension(const char *path)
{
	return path + strlen(path) - strlen(format_of(path)->extension);
}
