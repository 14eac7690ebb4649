/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* stapwind pass: what runtime/hook.mk runs inside stap's build, before anything is compiled. */
#include "cli/command.h"
#include "translator/pass/pass.h"

enum argument { SOURCE = 1, KERNEL_TREE, KERNEL_RELEASE, CPUS, OBSTACLE, ARGUMENTS };

static int run(int argc, char **argv)
{
	if (argc < ARGUMENTS)
		return sw_fail_usage("pass", "too few arguments");
	return sw_run_pass(&(struct sw_pass_request){
		.source = argv[SOURCE],
		.kernel = { argv[KERNEL_TREE], argv[KERNEL_RELEASE], argv[CPUS] },
		.obstacle = argv[OBSTACLE] });
}

static const struct sw_command pass_command = {
	.name = "pass",
	.usage = "SCRIPT_SOURCE KERNEL_TREE RELEASE CPUS OBSTACLE\n\n"
		 "Internal: stap's build runs this.",
	.run = run,
};
SW_REGISTER_COMMAND(pass_command);
