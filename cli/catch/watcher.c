/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "cli/catch/watcher.h"

#include "cli/catch/draft.h"
#include "cli/catch/hang.h"
#include "lib/crash/crash.h"
#include "objfile/debug_file.h"
#include "util/message.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_WORKERS 16
#define DRAFT_SECONDS 20
#define LOOK_MILLISECONDS 1000
/* A process holds no lock while it executes another program, so one look is not enough. */
#define IDLE_LOOKS 3

enum source { LISTENER, COMMAND_END, HANG_TIMER, SOURCES };

struct watcher {
	const struct sw_log *log;
	struct pollfd sources[SOURCES];
	char *secret;
	pid_t command;
	unsigned hang_seconds, workers;
};

static FILE *memory_file(void)
{
	FILE *file = fdopen(memfd_create("report", MFD_CLOEXEC), "w+");

	if (!file)
		_exit(SW_EXIT_FAILURE);
	return file;
}

/* Null unless it comes with the secret: anybody can connect. */
static FILE *receive_draft(const struct watcher *watcher, FILE *channel)
{
	char secret[SW_WATCHER_SECRET_DIGITS + 1];
	FILE *draft;

	if (!fgets(secret, sizeof(secret), channel) || strcmp(secret, watcher->secret) != 0 ||
	    getc(channel) != '\n')
		return NULL;
	draft = memory_file();
	for (int byte; (byte = getc(channel)) != EOF;)
		putc(byte, draft);
	rewind(draft);
	return draft;
}

/* In a child, so that a huge or damaged debug file costs only the names. */
static bool complete_with_names(FILE *draft, pid_t author, FILE *report)
{
	pid_t namer = fork();
	int status;

	if (!namer) {
		alarm(SW_NAMING_SECONDS);
		_exit(!sw_complete_draft(draft, author, report) || fflush(report));
	}
	return namer > 0 && waitpid(namer, &status, 0) == namer && !status;
}

/* Without an answer, the program writes the report itself. */
static void serve(const struct watcher *watcher, int channel)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	FILE *in = fdopen(channel, "r"), *draft, *report = memory_file();

	alarm(DRAFT_SECONDS);
	draft = in ? receive_draft(watcher, in) : NULL;
	alarm(0);
	if (!draft || getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return;
	if (!complete_with_names(draft, peer.pid, report)) {
		report = memory_file();
		if (lseek(fileno(draft), 0, SEEK_SET) || !sw_complete_draft(draft, 0, report) ||
		    fflush(report))
			return;
	}
	alarm(DRAFT_SECONDS);
	/* What a file could not take has gone to standard error, if the command still runs. */
	if (sw_log_add(watcher->log, fileno(report)) ||
	    (watcher->log->fd != STDERR_FILENO && watcher->sources[COMMAND_END].fd >= 0))
		send(channel, "", 1, MSG_NOSIGNAL);
}

/* True in the new worker. */
static bool start_worker(struct watcher *watcher)
{
	pid_t worker;

	while (waitpid(-1, NULL, watcher->workers < MAX_WORKERS ? WNOHANG : 0) > 0)
		watcher->workers--;
	worker = fork();
	watcher->workers += worker > 0;
	if (!worker)
		close(watcher->sources[LISTENER].fd);
	return !worker;
}

static void take_crash(struct watcher *watcher)
{
	int channel = accept4(watcher->sources[LISTENER].fd, NULL, NULL, SOCK_CLOEXEC);

	if (channel < 0)
		return;
	if (start_worker(watcher)) {
		serve(watcher, channel);
		_exit(SW_EXIT_OK);
	}
	close(channel);
}

static void forget_source(struct watcher *watcher, enum source source)
{
	close(watcher->sources[source].fd);
	watcher->sources[source].fd = -1;
}

static void take_hang(struct watcher *watcher)
{
	forget_source(watcher, HANG_TIMER);
	if (start_worker(watcher))
		_exit(!sw_report_hung_family(watcher->command, getppid(), watcher->hang_seconds,
					     watcher->log));
}

static void let_go_of(int fd)
{
	int nothing = open("/dev/null", O_RDWR);

	if (nothing < 0) {
		close(fd);
		return;
	}
	dup2(nothing, fd);
	close(nothing);
}

static bool has_descendants(const struct watcher *watcher)
{
	struct flock lock = { .l_type = F_WRLCK,
			      .l_start = sw_watcher_id(watcher->secret),
			      .l_len = 1 };

	return !fcntl(watcher->log->fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}

static void watch(struct watcher *watcher)
{
	struct pollfd *sources = watcher->sources;

	for (unsigned idle_looks = 0; idle_looks < IDLE_LOOKS;) {
		int ready = poll(sources, SOURCES,
				 sources[COMMAND_END].fd < 0 ? LOOK_MILLISECONDS : -1);

		if (ready < 0 && errno != EINTR)
			return;
		if (!ready)
			idle_looks = has_descendants(watcher) ? 0 : idle_looks + 1;
		if (ready <= 0)
			continue;
		if (sources[LISTENER].revents) {
			take_crash(watcher);
		} else if (!sources[COMMAND_END].revents) {
			take_hang(watcher);
		} else if (watcher->log->path) {
			forget_source(watcher, COMMAND_END);
			forget_source(watcher, HANG_TIMER);
			let_go_of(STDERR_FILENO);
		} else {
			return;
		}
	}
}

static bool needs_descriptor(const struct watcher *watcher, int fd)
{
	for (int source = 0; source < SOURCES; source++)
		if (fd == watcher->sources[source].fd)
			return true;
	return fd <= STDERR_FILENO || fd == watcher->log->fd;
}

/* Nobody may be kept waiting for a pipe's end, and a search for the command must not find this. */
static void stand_apart(const struct watcher *watcher, char **words)
{
	DIR *descriptors = opendir("/proc/self/fd");
	sigset_t none;

	for (struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd != dirfd(descriptors) && !needs_descriptor(watcher, fd))
			close(fd);
	}
	if (descriptors)
		closedir(descriptors);
	let_go_of(STDIN_FILENO);
	let_go_of(STDOUT_FILENO);
	for (; *words; words++)
		memset(*words, 0, strlen(*words));
	unsetenv("DEBUGINFOD_URLS");
	setsid();
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGALRM, SIG_DFL);
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (chdir("/"))
		_exit(SW_EXIT_FAILURE);
}

/*
 * As fork, but the command will not meet the new process among its children. An orphan would come
 * back to a process that adopts orphans, so that gets a child of the kind that wait() passes over.
 */
static pid_t fork_unseen(void)
{
	pid_t *orphan, middle, watcher;
	int adopts = 0;

	prctl(PR_GET_CHILD_SUBREAPER, &adopts);
	if (adopts || getpid() == 1)
		return (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
	orphan = mmap(NULL, sizeof(*orphan), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (orphan == MAP_FAILED)
		return -1;
	*orphan = -1;
	/* It sends no SIGCHLD, which would be pending in a command that starts with that blocked.
	 */
	middle = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
	if (!middle) {
		watcher = fork();
		if (!watcher)
			return 0;
		*orphan = watcher;
		_exit(SW_EXIT_OK);
	}
	if (middle > 0)
		waitpid(middle, NULL, __WALL);
	watcher = *orphan;
	munmap(orphan, sizeof(*orphan));
	return watcher;
}

/* What it opens is closed when the command is executed. */
static bool open_sources(struct watcher *watcher)
{
	const struct itimerspec delay = { .it_value.tv_sec = (time_t)watcher->hang_seconds };
	const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	const int end = (int)syscall(SYS_pidfd_open, watcher->command, 0);
	struct sockaddr_un address;
	const socklen_t size = sw_watcher_address(watcher->secret, &address);

	watcher->sources[LISTENER] = (struct pollfd){ .fd = listener, .events = POLLIN };
	watcher->sources[COMMAND_END] = (struct pollfd){ .fd = end, .events = POLLIN };
	watcher->sources[HANG_TIMER] = (struct pollfd){ .fd = timer, .events = POLLIN };
	return listener >= 0 && timer >= 0 && end >= 0 &&
	       !timerfd_settime(timer, 0, &delay, NULL) &&
	       !bind(listener, (struct sockaddr *)&address, size) && !listen(listener, SOMAXCONN);
}

bool sw_start_watcher(const struct sw_log *log, unsigned hang_seconds, char **words)
{
	struct watcher watcher = { .log = log, .command = getpid(), .hang_seconds = hang_seconds };
	unsigned char random[SW_WATCHER_SECRET_DIGITS / 2];
	pid_t pid;

	if (getrandom(random, sizeof(random), GRND_NONBLOCK) != sizeof(random))
		return false;
	watcher.secret = sw_hex(random, sizeof(random));
	pid = open_sources(&watcher) ? fork_unseen() : -1;
	if (!pid) {
		stand_apart(&watcher, words);
		watch(&watcher);
		_exit(SW_EXIT_OK);
	}
	if (pid > 0)
		setenv(SW_WATCHER_VARIABLE, watcher.secret, 1);
	/* Yama may let only a process's ancestors stop it. */
	if (pid > 0 && hang_seconds)
		prctl(PR_SET_PTRACER, pid);
	free(watcher.secret);
	return pid > 0;
}
