/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A table is the unwind data of one object, translated ahead of time so that a probe only has to
 * search it. It holds rules, and optionally symbols and lines. It is little-endian,
 * position-independent and 8-byte aligned; the same bytes go into a file, generated C and a running
 * module. doc/internals/table-format.md explains the layout.
 */
#ifndef SW_UNWIND_TABLE_TABLE_H
#define SW_UNWIND_TABLE_TABLE_H

#include "../cpu/cpu.h"

#define SW_TABLE_MAGIC 0x42545753 /* "SWTB" */
#define SW_TABLE_VERSION 1
#define SW_MAX_ID_SIZE 64

#define SW_BLOCK_BITS 8	  /* a row stores the low 8 bits of its address */
#define SW_CHAPTER_BITS 8 /* 256 blocks hold at most 65,536 rows, so 16 bits number them */
#define SW_RARE_RULE 255  /* in SW_PART_ROW_RULES: look the row up in SW_PART_RARE_ROWS */
#define SW_LINE_GROUP_ROWS 32

enum sw_object_kind { SW_OBJECT_USER, SW_OBJECT_KERNEL, SW_OBJECT_MODULE, SW_OBJECT_KINDS };

/* Without a build-id, the id is sw_content_hash over the whole file, as 8 bytes. */
enum sw_id_kind { SW_ID_BUILD_ID, SW_ID_CONTENT_HASH, SW_ID_KINDS };

enum sw_part {
	SW_PART_SPANS,	   /* struct sw_span */
	SW_PART_CHAPTERS,  /* u32: the first row of every 256th block */
	SW_PART_BLOCKS,	   /* u16: a block's first row, from its chapter's; one extra at the end */
	SW_PART_ROW_KEYS,  /* u8: a row's offset in its block, rising within the block */
	SW_PART_ROW_RULES, /* u8: a row's index in SW_PART_RULES, or SW_RARE_RULE */
	SW_PART_RARE_ROWS, /* struct sw_rare_row, sorted by row */
	SW_PART_RULES,	   /* struct sw_packed_rule, the commonest first */
	SW_PART_LOCATIONS, /* struct sw_location */
	SW_PART_SYMBOLS,   /* struct sw_symbol, sorted by offset within each span */
	SW_PART_LINE_GROUPS, /* struct sw_line_group, sorted by offset within each span */
	SW_PART_LINE_BYTES,  /* u8: the rows of the line groups */
	SW_PART_FILES,	     /* u32: a source file's path in SW_PART_STRINGS */
	SW_PART_STRINGS,     /* char: starts and ends with a NUL */
	SW_PARTS
};

struct sw_extent {
	sw_u32 first;
	sw_u32 count;
};

enum sw_table_flag {
	SW_TABLE_HAS_DEBUG_DATA = 1, /* so installing a debug file would add nothing to it */
	SW_TABLE_IS_V8 = 2,
	SW_TABLE_IS_HOTSPOT = 4 /* a span's anchor is its PreserveFramePointer, if that was found */
};

struct sw_table_header {
	sw_u32 magic;
	sw_u16 version;
	sw_u16 elf_machine;
	sw_u32 size;
	sw_u8 object_kind;
	sw_u8 id_kind;
	sw_u8 id_size;
	sw_u8 flags;
	sw_u8 id[SW_MAX_ID_SIZE];
	struct sw_extent parts[SW_PARTS]; /* byte offset in the table, number of elements */
};

enum sw_span_flag { SW_SPAN_EXECUTABLE = 1 };

/*
 * A piece of the object that is loaded as one: a PT_LOAD segment, or an allocated section of a
 * kernel module. Everything else in the table is addressed by span and offset in the span.
 */
struct sw_span {
	sw_u64 address;	    /* as linked; for a module, as the translator laid it out */
	sw_u64 file_offset; /* of the span's first byte */
	sw_u32 size;	    /* in memory */
	sw_u32 flags;
	/* Rules cover these offsets. The first has a row, at key 0 of first_block. */
	struct sw_extent ruled;
	sw_u32 first_block;
	sw_u32 name; /* a module section's name */
	/*
	 * A symbol that tells where the span was loaded, with its offset in the span: in a module,
	 * one whose name is unique there; in the kernel, _stext. 0 if there is none.
	 */
	sw_u32 anchor_name;
	sw_u32 anchor_offset;
	struct sw_extent symbols;
	struct sw_extent line_groups;
};

struct sw_rare_row {
	sw_u32 row;
	sw_u32 rule;
};

/* For SW_RULE_FRAME, `locations` indexes the return address, which save_count saves follow. */
struct sw_packed_rule {
	struct sw_cfa cfa;
	sw_u32 locations;
	sw_u8 kind;
	sw_u8 flags;
	sw_u8 save_count;
	sw_u8 reserved;
};

/* Symbols do not overlap, and none is empty. */
struct sw_symbol {
	sw_u32 offset;
	sw_u32 size;
	sw_u32 name;
};

/*
 * Up to SW_LINE_GROUP_ROWS line rows, whose bytes run to the next group's. Decoding starts at
 * this offset with file 0 and line 0. A row is LEB128 numbers: (offset step << 1 | file follows),
 * the file if it follows, and the line's step in zigzag form. Line 0 means no line.
 */
struct sw_line_group {
	sw_u32 offset;
	sw_u32 bytes;
};

/* A verified table. It points into the caller's bytes, which must outlive it unchanged. */
struct sw_table {
	const struct sw_table_header *header;
	const struct sw_cpu *cpu;
	const struct sw_span *spans;
	const sw_u32 *chapters;
	const sw_u16 *blocks;
	const sw_u8 *row_keys;
	const sw_u8 *row_rules;
	const struct sw_rare_row *rare_rows;
	const struct sw_packed_rule *rules;
	const struct sw_location *locations;
	const struct sw_symbol *symbols;
	const struct sw_line_group *line_groups;
	const sw_u8 *line_bytes;
	const sw_u32 *files;
	const char *strings;
};

SW_INLINE sw_u32 sw_table_count(const struct sw_table *table, enum sw_part part)
{
	return table->header->parts[part].count;
}

SW_INLINE sw_u32 sw_table_block_row(const struct sw_table *table, sw_u32 block)
{
	return table->chapters[block >> SW_CHAPTER_BITS] + table->blocks[block];
}

/* FNV-1a, a piece at a time: start from SW_CONTENT_HASH_SEED. */
#define SW_CONTENT_HASH_SEED 0xcbf29ce484222325ULL
SW_INLINE sw_u64 sw_content_hash(sw_u64 hash, const void *bytes, sw_size size)
{
	for (sw_size i = 0; i < size; i++)
		hash = (hash ^ ((const sw_u8 *)bytes)[i]) * 0x100000001b3ULL;
	return hash;
}

/* The size of one element of a part. */
SW_API sw_u32 sw_table_element_size(enum sw_part part);

/*
 * Verifies untrusted bytes, in time linear in their size. Returns null, or what is wrong. After
 * success, no look-up below can read outside them or fail to end.
 */
SW_API const char *sw_table_init(struct sw_table *table, const void *bytes, sw_size size);

/* The span that holds an address as linked, or null. */
SW_API const struct sw_span *sw_table_span_at(const struct sw_table *table, sw_addr address);

/* The executable span that a mapping of these bytes of the file overlaps, or null. */
SW_API const struct sw_span *sw_table_code_span(const struct sw_table *table, sw_u64 file_offset,
						sw_u64 size);

/*
 * Whose code the object is. For HotSpot that holds only if a byte of the process is not 0, and
 * *flag becomes its address, given the address at which a span of code is loaded. Else it is 0.
 */
SW_API enum sw_maker sw_table_maker(const struct sw_table *table, const struct sw_span *code,
				    sw_addr code_start, sw_addr *flag);

SW_API void sw_table_row_rule(const struct sw_table *table, sw_u32 row, struct sw_rule *rule);

/* These take any offset. Where nothing is known they give SW_RULE_NONE, null and false. */
SW_API void sw_table_rule(const struct sw_table *table, const struct sw_span *span, sw_u64 offset,
			  struct sw_rule *rule);
SW_API const struct sw_symbol *sw_table_symbol(const struct sw_table *table,
					       const struct sw_span *span, sw_u64 offset);
SW_API sw_bool sw_table_line(const struct sw_table *table, const struct sw_span *span,
			     sw_u64 offset, const char **file, sw_u32 *line);

#endif
