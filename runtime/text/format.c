/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "format.h"

#include "../caches.h"
#include "../kernel/modules.h"
#include "../script.h"
#include "../user/mappings.h"
#include "put.h"

static __always_inline struct sw_line_cache *sw_lines(void)
{
	struct sw_line_cache *cache = &this_cpu_read(sw_caches)->lines;
	const unsigned generation =
		atomic_read(&sw_kernel_generation) + READ_ONCE(sw_objects_generation);

	if (unlikely(cache->generation != generation)) {
		cache->generation = generation;
		sw_empty_line_cache(cache);
	}
	return cache;
}

static char *sw_put_offset(char *next, char *last, int flags, unsigned long offset,
			   unsigned long size)
{
	if (flags & _STP_SYM_OFFSET)
		next = sw_put_hex_after(next, last, '+', offset);
	if ((flags & _STP_SYM_OFFSET) && (flags & _STP_SYM_SIZE))
		next = sw_put_hex_after(next, last, '/', size);
	return next;
}

static char *sw_put_source(char *next, char *last, int flags, const struct sw_symbol_info *info)
{
	if (!sw_script.names_lines || !info->source)
		return next;
	if ((flags & _STP_SYM_FILENAME) && (flags & _STP_SYM_SYMBOL))
		next = sw_put_string(next, last, " at ");
	if (flags & _STP_SYM_FILENAME)
		next = sw_put_string(next, last, info->source);
	if (flags & _STP_SYM_LINENUMBER)
		next += scnprintf(next, last - next + 1, flags & _STP_SYM_FILENAME ? ":%u" : "%u",
				  info->line);
	return next;
}

/* Leaves the bracket open. */
static char *sw_put_object(char *next, char *last, int flags, const struct sw_symbol_info *info)
{
	return sw_put_string(sw_put_string(next, last, " ["), last,
			     flags & _STP_SYM_MODULE_BASENAME ? info->object_base_name
							      : info->object);
}

static char *sw_put_named(char *next, char *last, int flags, const struct sw_symbol_info *info)
{
	if (flags & _STP_SYM_HEX_SYMBOL)
		next = sw_put_string(next, last, " : ");
	next = sw_put_string(next, last, info->symbol);
	next = sw_put_offset(next, last, flags, info->symbol_offset, info->symbol_size);
	next = sw_put_source(next, last, flags, info);
	if ((flags & _STP_SYM_MODULE) && info->object)
		next = sw_put_string(sw_put_object(next, last, flags, info), last, "]");
	return next;
}

static const struct sw_line *sw_make_line(struct sw_line_cache *cache, struct sw_line_key key,
					  int flags, struct sw_symbol_info *info, bool is_lasting)
{
	char *const start = sw_begin_line(cache), *next = start;
	/* A name that is too long is cut, but the line's end is not. */
	char *const last = start + SW_MAX_LINE_LENGTH - sizeof(" (inexact)\n");
	bool has_address = flags & _STP_SYM_HEX_SYMBOL;

	if (flags & (_STP_SYM_FILENAME | _STP_SYM_LINENUMBER))
		sw_add_source_line(info);
	else
		info->source = NULL;
	if ((flags & _STP_SYM_SYMBOL) && info->symbol && *info->symbol) {
		next = sw_put_named(next, last, flags, info);
	} else {
		if ((flags & _STP_SYM_MODULE) && info->object) {
			next = sw_put_object(next, last, flags, info);
			next = sw_put_offset(next, last, flags, info->object_offset,
					     info->object_size);
			next = sw_put_string(next, last, "]");
			has_address |= !info->source;
		} else if ((flags & _STP_SYM_OFFSET) && info->object) {
			next = sw_put_string(next, last, info->object_base_name);
			next = sw_put_offset(next, last, flags, info->object_offset, 0);
		} else {
			has_address |= !info->source;
		}
		next = sw_put_source(next, last, flags, info);
	}
	if ((flags & _STP_SYM_INEXACT) && (flags & _STP_SYM_SYMBOL))
		next = sw_put_string(next, start + SW_MAX_LINE_LENGTH, " (inexact)");
	if (flags & (_STP_SYM_POST_SPACE | _STP_SYM_NEWLINE))
		*next++ = flags & _STP_SYM_POST_SPACE ? ' ' : '\n';
	return sw_end_line(cache, key, next - start, has_address, is_lasting);
}

static noinline const struct sw_line *
sw_make_user_line(struct sw_line_cache *cache, struct sw_line_key key,
		  const struct sw_mapping *mapping, unsigned long site, unsigned past, int flags)
{
	struct sw_symbol_info info SW_UNINITIALIZED;

	sw_symbolize_user(mapping, site, past, &info);
	return sw_make_line(cache, key, flags, &info, key.form);
}

/* The text has the file's path and its table's names, so a frame needs both to be cached. */
static __always_inline const struct sw_line *sw_user_line(struct sw_line_cache *cache,
							  const struct sw_mapping *mapping,
							  unsigned long site, unsigned past,
							  int flags)
{
	struct sw_line_key key = {};
	const struct sw_line *line = NULL;

	if (likely(mapping && mapping->line_place)) {
		key = sw_line_key(SW_LINE_USER,
				  mapping->line_place + (site - mapping->loaded.start), past,
				  flags);
		line = sw_find_line(cache, key);
	}
	return likely(line) ? line : sw_make_user_line(cache, key, mapping, site, past, flags);
}

static noinline const struct sw_line *sw_make_kernel_line(struct sw_line_cache *cache,
							  unsigned long site, unsigned past,
							  int flags, char *name)
{
	struct sw_symbol_info info SW_UNINITIALIZED;
	const bool is_lasting = sw_symbolize_kernel(site, past, name, &info);

	return sw_make_line(cache, sw_line_key(SW_LINE_KERNEL, site, past, flags), flags, &info,
			    is_lasting);
}

static __always_inline const struct sw_line *sw_kernel_line(struct sw_line_cache *cache,
							    unsigned long site, unsigned past,
							    int flags, char *name)
{
	return sw_find_line(cache, sw_line_key(SW_LINE_KERNEL, site, past, flags))
		       ?: sw_make_kernel_line(cache, site, past, flags, name);
}

static __always_inline unsigned sw_line_length(const struct sw_line *line, unsigned long address,
					       int flags)
{
	return !!(flags & _STP_SYM_PRE_SPACE) + (line->has_address ? sw_hex_length(address) : 0) +
	       line->length;
}

static __always_inline char *sw_put_prefix(char *next, const struct sw_line *line,
					   unsigned long address, int flags)
{
	if (flags & _STP_SYM_PRE_SPACE)
		*next++ = ' ';
	return line->has_address ? sw_put_hex(next, address) : next;
}

static __always_inline char *sw_put_line(char *next, char *end, const struct sw_line_cache *cache,
					 const struct sw_line *line, unsigned long address,
					 int flags)
{
	if (unlikely(sw_line_length(line, address, flags) >= end - next))
		return NULL;
	return sw_put_bytes(sw_put_prefix(next, line, address, flags), cache->text + line->start,
			    line->length);
}

/* The room is taken at once, so that a full buffer is never flushed in the middle of a line. */
static __always_inline void sw_print_line(const struct sw_line_cache *cache,
					  const struct sw_line *line, unsigned long address,
					  int flags)
{
	char *next = sw_stap_reserve(sw_line_length(line, address, flags));

	if (likely(next))
		sw_put_bytes(sw_put_prefix(next, line, address, flags), cache->text + line->start,
			     line->length);
}

static int sw_write_line(char *text, size_t size, const struct sw_line_cache *cache,
			 const struct sw_line *line, unsigned long address, int flags)
{
	char prefix[SW_HEX_SIZE + 1], *after;
	unsigned long interrupts;

	if (!text) {
		if (sw_stap_lock_printing(&interrupts)) {
			sw_print_line(cache, line, address, flags);
			sw_stap_unlock_printing(&interrupts);
		}
	} else if ((after = sw_put_line(text, text + size, cache, line, address, flags))) {
		*after = '\0';
	} else {
		*sw_put_prefix(prefix, line, address, flags) = '\0';
		snprintf(text, size, "%s%.*s", prefix, line->length, cache->text + line->start);
	}
	return (int)sw_line_length(line, address, flags);
}
