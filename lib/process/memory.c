/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "lib/process/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/uio.h>

#define MAX_ERROR 4095
#define SIGNAL_SET_SIZE 8ULL
#ifdef SYS_mmap2
#define MAP_CALL SYS_mmap2
#else
#define MAP_CALL SYS_mmap
#endif
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

/* The kernel reads the signal set before it notices that the operation is invalid. */
bool sw_is_word_readable(sw_addr address)
{
	return address >= SW_PAGE_SIZE &&
	       sw_syscall(SYS_rt_sigprocmask, -1, (long)(address & -SIGNAL_SET_SIZE), 0,
			  SIGNAL_SET_SIZE) == -EINVAL;
}

bool sw_copy_safely(void *to, sw_addr from, size_t size)
{
	struct iovec local = { to, size }, remote = { sw_pointer(from), size };
	/* Not the process id: the first thread may have exited. */
	long self = sw_syscall(SYS_gettid, 0, 0, 0, 0), copied;

	if (from > UINTPTR_MAX - size)
		return false;
	copied = sw_syscall6(SYS_process_vm_readv, self, (long)&local, 1, (long)&remote, 1, 0);
	if (copied >= 0 || copied == -EFAULT)
		return copied == (long)size;
	/* A sandbox or an emulator refuses the call. */
	if (!sw_is_word_readable(from) || !sw_is_word_readable(from + size - 1))
		return false;
	for (size_t i = 0; i < size; i++)
		((char *)to)[i] = ((const volatile char *)sw_pointer(from))[i];
	return true;
}

static long call_on_pages(long number, sw_addr start, sw_addr end, long argument)
{
	start &= -(sw_addr)sw_auxiliary_value(AT_PAGESZ);
	return sw_syscall(number, (long)start, (long)(end - start), argument, 0);
}

bool sw_is_mapped(sw_addr start, sw_addr end)
{
	return !call_on_pages(SYS_msync, start, end, MS_ASYNC);
}

bool sw_is_readable(sw_addr start, sw_addr end)
{
	static long answer_for_null = 1;

	/* Kernels before 5.14 lack the advice, and emulators may approve of any. */
	if (__atomic_load_n(&answer_for_null, __ATOMIC_RELAXED) > 0)
		__atomic_store_n(&answer_for_null,
				 call_on_pages(SYS_madvise, 0, 1, MADV_POPULATE_READ),
				 __ATOMIC_RELAXED);
	return __atomic_load_n(&answer_for_null, __ATOMIC_RELAXED) == -ENOMEM &&
	       !call_on_pages(SYS_madvise, start, end, MADV_POPULATE_READ);
}

void *sw_map_zeroes(size_t size)
{
	long start = sw_syscall6(MAP_CALL, 0, (long)size, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return start < 0 && start >= -MAX_ERROR ? NULL : (void *)start;
}

void sw_unmap(void *start, size_t size)
{
	sw_syscall(SYS_munmap, (long)start, (long)size, 0, 0);
}

uintptr_t sw_auxiliary_value(unsigned long type)
{
	int saved = errno;
	uintptr_t value = getauxval(type);

	errno = saved;
	return value;
}

/* 0 at the end of the file. */
static char read_byte(struct sw_maps_reader *reader)
{
	if (reader->next == reader->end) {
		long size = sw_syscall(SYS_read, reader->fd, (long)reader->bytes,
				       sizeof(reader->bytes), 0);

		if (size <= 0)
			return 0;
		reader->next = 0;
		reader->end = (unsigned)size;
	}
	return reader->bytes[reader->next++];
}

/* Also takes the character behind the number. */
static sw_u64 read_hex(struct sw_maps_reader *reader)
{
	for (sw_u64 value = 0;;) {
		char digit = read_byte(reader);

		if (digit >= '0' && digit <= '9')
			value = value << 4 | (unsigned)(digit - '0');
		else if (digit >= 'a' && digit <= 'f')
			value = value << 4 | (unsigned)(digit - 'a' + 10);
		else
			return value;
	}
}

static void read_rest_of_line(struct sw_maps_reader *reader, char *text, size_t size)
{
	size_t length = 0;

	for (char byte; (byte = read_byte(reader)) && byte != '\n';)
		if (length + 1 < size && (length || byte != ' '))
			text[length++] = byte;
	if (size)
		text[length] = 0;
}

/* Reads a line up to its path: "START-END rwxp OFFSET MAJOR:MINOR INODE ". */
static bool read_mapping(struct sw_maps_reader *reader, struct sw_mapping *mapping)
{
	mapping->range.start = read_hex(reader);
	mapping->range.size = read_hex(reader) - mapping->range.start;
	mapping->is_executable = false;
	for (size_t i = 0; i < sizeof("rwxp"); i++)
		mapping->is_executable |= read_byte(reader) == 'x';
	mapping->file_offset = read_hex(reader);
	for (int field = 0; field < 3; field++)
		read_hex(reader);
	return mapping->range.size;
}

/* False if it is missing or empty. */
static bool open_maps(struct sw_maps_reader *reader, const char *path)
{
	reader->next = reader->end = 0;
	reader->fd = (int)sw_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0);
	if (reader->fd < 0)
		return false;
	if (!read_byte(reader)) {
		sw_syscall(SYS_close, reader->fd, 0, 0, 0);
		return false;
	}
	reader->next = 0;
	return true;
}

bool sw_find_mapping(sw_addr address, struct sw_mapping *mapping, char *path, size_t path_size)
{
	struct sw_maps_reader *reader = &mapping->reader;
	struct sw_range gap = { 0, ~0ULL };
	bool found = false;

	/*
	 * /proc/self/maps is empty once the first thread has exited, but comes first because it is
	 * the only one that emulators fake.
	 */
	if (!open_maps(reader, "/proc/self/maps") && !open_maps(reader, "/proc/thread-self/maps"))
		return false;
	while (!found && read_mapping(reader, mapping)) {
		if (address < mapping->range.start) {
			gap.size = mapping->range.start - gap.start;
			break;
		}
		found = sw_range_has(mapping->range, address, 1);
		read_rest_of_line(reader, path, path_size);
		gap.start = mapping->range.start + mapping->range.size;
		gap.size = -gap.start;
	}
	sw_syscall(SYS_close, reader->fd, 0, 0, 0);
	if (found)
		return true;
	mapping->range = gap;
	mapping->is_executable = false;
	if (path_size)
		*path = 0;
	return true;
}
