/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Has the kernel fault on its behalf, then spends CPU time in itself, libc and the kernel. */
#include "mark.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define BUSY_SECONDS 3
#define BLOCK 16384

FRAME int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

FRAME void searches(void)
{
	size_t count = 64;
	int numbers[64];

	for (int i = 0; i < 64; i++)
		numbers[i] = i * 37 % 64;
	for (int i = 0; i < 64; i += 8)
		if (!lfind(&i, numbers, &count, sizeof(*numbers), compare))
			exit(1);
}

FRAME void reads_into_new_memory(const char *path)
{
	void *memory =
		mmap(NULL, BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = open(path, O_RDONLY);

	if (read(fd, memory, BLOCK) <= 0)
		exit(1);
	close(fd);
	munmap(memory, BLOCK);
}

int main(void)
{
	reads_into_new_memory("/dev/zero");
	prctl(PR_SET_NAME, "faults");
	reads_into_new_memory("/proc/version");
	prctl(PR_SET_NAME, "sampled");
	while (clock() < BUSY_SECONDS * CLOCKS_PER_SEC) {
		for (int i = 1; i <= 200; i++) {
			searches();
			if (i % 20 == 0)
				reads_into_new_memory("/proc/self/stat");
		}
	}
	prctl(PR_SET_NAME, "done");
	return 0;
}
