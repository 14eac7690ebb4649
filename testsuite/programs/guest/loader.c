/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Loads builds of plugin.c in awkward ways. usage: loader CASE LIBRARY [LIBRARY] */
#include "mark.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096UL
#define BUSY_LOADS 40

typedef void entry_fn(const char *name);

void bound_lazily(const char *name) __attribute__((weak));

static void *library;

static entry_fn *load(const char *path)
{
	if (library)
		dlclose(library);
	library = dlopen(path, RTLD_LAZY);
	if (!library) {
		fprintf(stderr, "%s\n", dlerror());
		exit(1);
	}
	return (entry_fn *)dlsym(library, "entry");
}

FRAME void enters(entry_fn *entry, const char *name)
{
	entry(name);
	STAY();
}

static void *keeps_mapping(void *unused)
{
	for (;;)
		munmap(mmap(NULL, 64 * PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
		       64 * PAGE);
	return unused;
}

/* The plug-in's code is one page that refers to nothing outside itself. */
static entry_fn *moved(entry_fn *entry)
{
	char *page = (char *)((unsigned long)entry & -PAGE);
	char *place = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mremap(page, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, place);
	return (entry_fn *)(place + ((char *)entry - page));
}

int main(int argc, char **argv)
{
	const char *name = argv[1];
	entry_fn *entry = argc > 2 ? load(argv[2]) : NULL;
	pthread_t thread;

	if (!entry) {
		bound_lazily(name);
	} else if (!strcmp(name, "in turn")) {
		enters(entry, "first");
		if (load(argv[3]) != entry)
			return 1;
		enters(entry, "second");
	} else if (!strcmp(name, "busy")) {
		pthread_create(&thread, NULL, keeps_mapping, NULL);
		pthread_create(&thread, NULL, keeps_mapping, NULL);
		for (int i = 0; i < BUSY_LOADS; i++)
			enters(load(argv[2 + i % 2]), i % 2 ? "busy second" : "busy first");
	} else if (!strcmp(name, "remapped")) {
		enters(moved(entry), name);
	} else if (!strcmp(name, "waiting")) {
		/* It starts before the script, and its files are gone by then. */
		while (access(argv[3], F_OK) != 0)
			usleep(50000);
		enters(entry, name);
	} else {
		if (!strcmp(name, "deleted"))
			unlink(argv[2]);
		if (!strcmp(name, "replaced"))
			rename(argv[3], argv[2]);
		enters(entry, name);
	}
	_exit(0);
}
