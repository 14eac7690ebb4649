/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
#include "tracee.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/unwind/cpu/x86/descriptor.h"

#define COMPAT_CODE_SEGMENT 0x23

static void read_registers(void)
{
	struct user_regs_struct r;

	if (ptrace(PTRACE_GETREGS, tracee.pid, NULL, &r))
		err(1, "PTRACE_GETREGS");
	if (r.cs == COMPAT_CODE_SEGMENT) {
		tracee.cpu = sw_cpu_i386();
		tracee.registers = (struct sw_registers){
			r.rip, 0xff, { r.rax, r.rcx, r.rdx, r.rbx, r.rsp, r.rbp, r.rsi, r.rdi }
		};
		for (unsigned i = 0; i < SW_EIP; i++)
			tracee.registers.values[i] &= tracee.cpu->address_mask;
	} else {
		tracee.cpu = sw_cpu_x86_64();
		tracee.registers = (struct sw_registers){ r.rip,
							  0xffff,
							  { r.rax, r.rdx, r.rcx, r.rbx, r.rsi,
							    r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
							    r.r11, r.r12, r.r13, r.r14, r.r15 } };
	}
}

void tracee_resume(int request, int signal)
{
	if (ptrace(request, tracee.pid, NULL, (void *)(long)signal))
		err(1, "ptrace");
}

int tracee_wait(void)
{
	int status;

	if (waitpid(tracee.pid, &status, 0) < 0)
		err(1, "waitpid");
	if (!WIFSTOPPED(status)) {
		if (status)
			errx(1, "the program failed, with wait status %#x", (unsigned)status);
		return 0;
	}
	tracee_forget_memory();
	read_registers();
	return WSTOPSIG(status);
}

void tracee_start(char **command)
{
	tracee.pid = fork();
	if (tracee.pid < 0)
		err(1, "fork");
	if (!tracee.pid) {
		/* Runs repeat exactly where the system allows a fixed layout. */
		personality(ADDR_NO_RANDOMIZE);
		if (!freopen("/dev/null", "w", stdout) || ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			err(1, "cannot trace");
		execvp(command[0], command);
		err(1, "%s", command[0]);
	}
	if (tracee_wait() != SIGTRAP)
		errx(1, "%s did not start", command[0]);
	ptrace(PTRACE_SETOPTIONS, tracee.pid, NULL, (void *)PTRACE_O_EXITKILL);
	tracee_read_maps();
}

void tracee_run_to_entry(void)
{
	sw_addr entry = tracee_entry_point();
	unsigned long code = (unsigned long)ptrace(PTRACE_PEEKTEXT, tracee.pid, entry, NULL);

	ptrace(PTRACE_POKETEXT, tracee.pid, entry, (code & ~0xffUL) | 0xcc);
	tracee_resume(PTRACE_CONT, 0);
	if (tracee_wait() != SIGTRAP || tracee.registers.pc != entry + 1)
		errx(1, "the program did not reach its entry point");
	ptrace(PTRACE_POKETEXT, tracee.pid, entry, code);
	ptrace(PTRACE_POKEUSER, tracee.pid, __builtin_offsetof(struct user, regs.rip), entry);
	read_registers();
	tracee_read_maps();
}
