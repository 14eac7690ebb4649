/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Leads the kernel through BPF code and a page fault. The script knows each case by our name. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

static int must(int result, const char *step)
{
	if (result < 0) {
		perror(step);
		exit(1);
	}
	return result;
}

static int load(enum bpf_prog_type type, const struct bpf_prog_load_opts *options)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32 },
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return must(bpf_prog_load(type, "random", "GPL", code, 3, options), "bpf_prog_load");
}

static void run_trampoline(void)
{
	LIBBPF_OPTS(bpf_prog_load_opts, entry, .expected_attach_type = BPF_TRACE_FENTRY);

	entry.attach_btf_id = (unsigned)must(
		libbpf_find_vmlinux_btf_id("__x64_sys_getpriority", BPF_TRACE_FENTRY), "BTF");
	must(bpf_raw_tracepoint_open(NULL, load(BPF_PROG_TYPE_TRACING, &entry)), "fentry");
	prctl(PR_SET_NAME, "bpf-trampoline");
	getpriority(PRIO_PROCESS, 0);
}

int main(void)
{
	static char packet[64];
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = packet, .data_size_in = sizeof(packet));
	int filter = load(BPF_PROG_TYPE_SOCKET_FILTER, NULL);
	void *untouched;

	prctl(PR_SET_NAME, "bpf");
	must(bpf_prog_test_run_opts(filter, &run), "bpf_prog_test_run");
	if (!access("/sys/kernel/btf/vmlinux", F_OK))
		run_trampoline();
	/* Mapped any earlier, it could be filled by a huge page of libbpf's memory next to it. */
	untouched = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	prctl(PR_SET_NAME, "fault");
	uname(untouched);
	prctl(PR_SET_NAME, "done");
	return 0;
}
