/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Dies in the way that its argument names, with two more threads at rest. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#endif
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

/* In relay.c, which is a library. */
void relay(void (*function)(void));

static pthread_barrier_t started;
static int *volatile nowhere;
static void (*volatile no_function)(void);

static FRAME void rest(void)
{
	pthread_barrier_wait(&started);
	for (;;)
		pause();
}

static void *worker(void *unused)
{
	rest();
	return unused;
}

static FRAME void handler(int number)
{
	(void)number;
	abort();
}

INLINED void store(void)
{
	*nowhere = 1;
}

INLINED void update(void)
{
	store();
}

static FRAME void fault(void)
{
	update();
}

static FRAME void fault_with_handler(void)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler, .sa_flags = SA_ONSTACK },
		  NULL);
	fault();
}

static FRAME void call_null(void)
{
	no_function();
}

static FRAME void fault_in_vdso(void)
{
	clock_getres(CLOCK_MONOTONIC, (struct timespec *)(nowhere + 4));
}

static FRAME void overflow(void)
{
	volatile char room[256];

	room[0] = 0;
	if (!room[0])
		overflow();
}

static int jit_flags = MAP_PRIVATE | MAP_ANONYMOUS, jit_file = -1;

/* x86_64 code that has a frame pointer and calls its argument. */
static FRAME void call_through_jit(void)
{
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
	void *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC, jit_flags,
			  jit_file, 0);

	printf("%lx %zx compiled loop\n", (unsigned long)page, sizeof(code));
	fflush(stdout);
	((void (*)(void (*)(void)))memcpy(page, code, sizeof(code)))(fault);
}

static void keep_jit_code_in(int file)
{
	jit_file = file;
	jit_flags = file < 0 ? MAP_SHARED | MAP_ANONYMOUS : MAP_SHARED;
	if (file >= 0 && ftruncate(file, 4096) != 0)
		exit(3);
}

/* Moves the code of an object to anonymous memory, as a loader for huge pages does. */
static int move_code(struct dl_phdr_info *object, size_t unused, void *alters)
{
	for (unsigned i = 0; i < object->dlpi_phnum && !strstr(object->dlpi_name, "vdso") &&
			     !strstr(object->dlpi_name, "gate");
	     i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		size_t skip = segment->p_vaddr % 4096, size = skip + segment->p_memsz;
		char *start = (char *)(object->dlpi_addr + segment->p_vaddr - skip), *copy;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		memcpy(copy, start, size);
		/* The padding before a function. */
		if (alters && !*object->dlpi_name)
			copy[(char *)fault - start - 1] ^= 1;
		if (mprotect(copy, size, PROT_READ | PROT_EXEC) != 0 ||
		    mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != start)
			exit(3);
	}
	return (void)unused, 0;
}

/* What follows a colon in the argument changes where code lies. */
static void prepare(char *argument)
{
	char *place = strchrnul(argument, ':');

	if (*place)
		*place++ = 0;
	if (!strcmp(place, "shared"))
		keep_jit_code_in(-1);
	else if (!strcmp(place, "memfd"))
		keep_jit_code_in(memfd_create("code", 0));
	else if (!strcmp(place, "file"))
		keep_jit_code_in(open("code", O_RDWR | O_CREAT, 0600));
	else if (*place)
		dl_iterate_phdr(move_code, strcmp(place, "altered") ? NULL : place);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*die)(void);
	} ways[] = { { "fault", fault },       { "handler", fault_with_handler },
		     { "null", call_null },    { "vdso", fault_in_vdso },
		     { "overflow", overflow }, { "jit", call_through_jit } };
	pthread_t thread;

	prepare(argv[argc - 1]);
	pthread_barrier_init(&started, NULL, 3);
	pthread_create(&thread, NULL, worker, NULL);
	pthread_create(&thread, NULL, worker, NULL);
	pthread_barrier_wait(&started);
	for (size_t i = 0; argc == 2 && i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(argv[1], ways[i].name))
			relay(ways[i].die);
	return 2;
}
