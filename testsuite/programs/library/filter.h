/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Seccomp filters, with which a test's child process gives up system calls. */
#ifndef TEST_FILTER_H
#define TEST_FILTER_H

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static inline bool filter_calls(unsigned number, unsigned for_it, unsigned for_others)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, for_it),
		BPF_STMT(BPF_RET | BPF_K, for_others),
	};
	struct sock_fprog program = { sizeof(code) / sizeof(*code), code };

	return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	       !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

static inline bool refuse_call(unsigned number, unsigned error)
{
	return filter_calls(number, SECCOMP_RET_ERRNO | error, SECCOMP_RET_ALLOW);
}

static inline bool allow_only_exit(void)
{
	return filter_calls(SYS_exit_group, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
}

#endif
