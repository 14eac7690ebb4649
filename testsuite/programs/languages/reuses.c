/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * A JIT that runs `first` and then `second` at one address, moves that, and runs it there for ever
 * if it has an argument. It tells all that in a jitdump.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 300000000
#define MOVED_BY 64

/* dec %rdi; jnz back; ret */
static const unsigned char loop[] = { 0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3 };

static void write_record(FILE *dump, uint32_t type, const uint64_t fields[4], const char name[8])
{
	const uint32_t start[] = { type, 64 }, ids[] = { (uint32_t)getpid(), (uint32_t)getpid() };
	struct timespec now;
	uint64_t time;

	clock_gettime(CLOCK_MONOTONIC, &now);
	time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
	fwrite(start, sizeof(start), 1, dump);
	fwrite(&time, sizeof(time), 1, dump);
	fwrite(ids, sizeof(ids), 1, dump);
	fwrite(fields, sizeof(*fields), 4, dump);
	fwrite(name, 8, 1, dump);
	fflush(dump);
}

static void run(char *place, uint64_t rounds)
{
	((void (*)(uint64_t))memcpy(place, loop, sizeof(loop)))(rounds);
}

int main(int argc, char **argv)
{
	const uint32_t header[10] = { 0x4a695444, 1, sizeof(header), 62, 0, (uint32_t)getpid() };
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const uint64_t at = (uintptr_t)code, load[] = { at, at, sizeof(loop), 0 };
	char path[32];
	FILE *dump;

	(void)argv;
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	if (!dump || code == MAP_FAILED ||
	    mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return EXIT_FAILURE;
	fwrite(header, sizeof(header), 1, dump);
	write_record(dump, 0, load, (char[8]){ "first" });
	run(code, ROUNDS);
	write_record(dump, 0, load, (char[8]){ "second" });
	run(code, ROUNDS);
	write_record(dump, 1, (uint64_t[]){ at, at, at + MOVED_BY, sizeof(loop) }, (char[8]){ 0 });
	puts("ready");
	fflush(stdout);
	run(code + MOVED_BY, argc > 1 ? UINT64_MAX : ROUNDS);
	return fclose(dump);
}
