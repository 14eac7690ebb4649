/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * Takes away what a crash report might rely on, a step for each argument, and then crashes or
 * hangs: in main, arrive, whatever a step has put between, and the end.
 */
#include "filter.h"
#include "move_text.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#ifdef CATCH_ITSELF
#include <stapwind.h>
#endif

#define NOINLINE __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("")
#define NOBODY 65534
#define PAGE 4096
#define INSTALL_GUARD 102 /* MADV_GUARD_INSTALL, which older headers lack */

typedef void end_fn(void);

static int *volatile nowhere = (int *)16;
static void (*between)(end_fn *end);
static pthread_barrier_t all_there;
static pthread_attr_t attributes[2];

static void must(bool has_worked)
{
	if (!has_worked)
		_exit(98);
}

static NOINLINE void fault(void)
{
#ifdef __x86_64__
	__asm__ volatile("mov $0x1234abcd, %%r11; movl $1, (%0)" : : "r"(nowhere) : "r11");
#else
	*nowhere = 1;
#endif
}

static end_fn *end = fault;

static NOINLINE void wait_for_good(void)
{
	pthread_barrier_wait(&all_there);
	for (;;)
		pause();
}

static void on_signal(int number)
{
	(void)number;
	wait_for_good();
	KEEP_FRAME();
}

static void *thread_in_handler(void *unused)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_ONSTACK },
		  NULL);
	raise(SIGUSR1);
	return unused;
}

static void *deaf_thread(void *unused)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	wait_for_good();
	return unused;
}

/* As newer glibc lays them out: in one mapping, each above a page that is marked as a guard. */
static void mark_stacks(void)
{
	const size_t size = 1 << 20;
	char *stack = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);

	for (int i = 0; i < 2; i++, stack += size) {
		must(!madvise(stack, PAGE, INSTALL_GUARD));
		must(!pthread_attr_setstack(&attributes[i], stack + PAGE, size - PAGE));
	}
}

/* It ends well only if its read gives a byte, and so was not cut short. */
static NOINLINE void hang(void)
{
	pthread_t thread;
	char byte;

	pthread_barrier_init(&all_there, NULL, 3);
	pthread_create(&thread, &attributes[0], thread_in_handler, NULL);
	pthread_create(&thread, &attributes[1], deaf_thread, NULL);
	pthread_barrier_wait(&all_there);
	must(write(STDOUT_FILENO, "ready\n", 6) == 6);
	_exit(read(STDIN_FILENO, &byte, 1) == 1 ? 0 : 97);
}

/* x86_64 code that calls its argument, and a perf map that names it. */
static void generate(int flags, int fd)
{
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
	char *start = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, flags, fd, 0), path[40];
	FILE *map;

	must(start != MAP_FAILED);
	madvise(start, PAGE, MADV_DONTFORK);
	between = (void (*)(end_fn *))memcpy(start, code, sizeof(code));
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	must(map && fprintf(map, "%lx %zx generated code\n", (long)start, sizeof(code)) > 0 &&
	     !fclose(map));
}

static void replace(const char *path)
{
	must(!unlink(path) && !symlink("/bin/sh", path));
}

static void use_up(int resource, rlim_t amount)
{
	struct rlimit limit;

	getrlimit(resource, &limit);
	limit.rlim_cur = amount;
	must(!setrlimit(resource, &limit));
}

static void become_daemon(void)
{
	pid_t parent = getpid();

	if (fork())
		_exit(0);
	setsid();
	closefrom(0);
	while (getppid() == parent)
		usleep(1000);
}

static void become_many(void)
{
	for (int i = 0; i < 8; i++)
		if (!fork())
			return;
	while (wait(NULL) > 0)
		;
	_exit(0);
}

static void take_step(const char *step, const char *program)
{
	const char *value = strchr(step, '=') ? strchr(step, '=') + 1 : "";
	int fd;

#define IS(name) !strncmp(step, name, sizeof(name) - 1)
	if (IS("delete"))
		must(!unlink(*value ? value : program));
	else if (IS("replace"))
		replace(*value ? value : program);
	else if (IS("library"))
		must((between = (void (*)(end_fn *))dlsym(dlopen(value, RTLD_NOW), "call")));
	else if (IS("descriptors"))
		for (use_up(RLIMIT_NOFILE, 16); dup(STDOUT_FILENO) >= 0;)
			;
	else if (IS("memory"))
		use_up(RLIMIT_AS, 0);
	else if (IS("move-away"))
		must(!chdir("/") && !clearenv());
	else if (IS("close"))
		closefrom(0);
	else if (IS("reuse-stderr"))
		must(dup2(open(value, O_WRONLY | O_CREAT, 0600), STDERR_FILENO) >= 0);
	else if (IS("root"))
		must(!chroot(value) && !chdir("/"));
	else if (IS("nobody"))
		must(!setgid(NOBODY) && !setuid(NOBODY));
	else if (IS("private-text") || IS("shared-text"))
		move_text(IS("shared") ? MAP_SHARED : MAP_PRIVATE);
	else if (IS("shared-jit"))
		generate(MAP_SHARED | MAP_ANONYMOUS, -1);
	else if (IS("memfd-jit") && !ftruncate(fd = memfd_create("jit", 0), PAGE))
		generate(MAP_SHARED, fd);
	else if (IS("kill-on-socket"))
		must(filter_calls(SYS_socket, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW));
	else if (IS("kill-on-open"))
		must(filter_calls(SYS_openat, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW));
	else if (IS("sleep"))
		sleep((unsigned)atoi(value));
	else if (IS("daemon"))
		become_daemon();
	else if (IS("many"))
		become_many();
	else if (IS("marked-stacks"))
		mark_stacks();
	else if (IS("hang"))
		end = hang;
	else
		must(false);
}

static NOINLINE void arrive(void)
{
	if (between)
		between(end);
	else
		end();
	KEEP_FRAME();
}

int main(int argc, char **argv)
{
#ifdef CATCH_ITSELF
	stapwind_catch(STDERR_FILENO);
#endif
	for (int i = 0; i < 2; i++)
		pthread_attr_init(&attributes[i]);
	for (int i = 1; i < argc; i++)
		take_step(argv[i], *argv);
	arrive();
	return 3;
}
