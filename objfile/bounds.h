/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Limits on untrusted files, each with the message that reports it. They keep a small or damaged
 * file from taking unbounded time or memory. doc/limits.md compares them with real files.
 */
#ifndef SW_OBJFILE_BOUNDS_H
#define SW_OBJFILE_BOUNDS_H

#define SW_MAX_FILE_SIZE (64ULL << 30)
#define SW_FILE_TOO_LARGE "the file is larger than 64 GiB"

/* For a section that is read, and for anything once it is decompressed. */
#define SW_MAX_DATA_SIZE ((2ULL << 30) - 1)
#define SW_DATA_TOO_LARGE "it has 2 GiB or more"

#define SW_MAX_ROWS 32000000
#define SW_TOO_MANY_ROWS "it has more than 32 million rows of unwind rules"

/* Compression, and entries that share their bytes, let a small file stand for a huge one. */
#define SW_MAX_GROWN_SIZE(size) (256ULL * (size) + (64 << 20))
#define SW_UNPACKS_TOO_FAR "it unpacks to more than 256 times its size, or to 2 GiB"
#define SW_SHARES_TOO_MUCH "its entries share their data, and come to more than 256 times its size"

#endif
