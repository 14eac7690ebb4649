#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# What a sample of the profiler's module costs in a guest, on 1 to 4 busy CPUs, and its start.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
export PATH=$root/testsuite/harness:$PATH
export XDG_CACHE_HOME=$SCRATCH STAPWIND_KERNEL_TREE=$KERNEL/build SYSTEMTAP_DIR=$SCRATCH/systemtap
cd "$SCRATCH"
trap 'guest stop' EXIT
cc -O2 -g -pthread -fno-optimize-sibling-calls -o shared_work "$root/bench/sampling/shared_work.c"

# Under -icount, a nanosecond is an instruction of any CPU. So the added time is all that sampling
# has cost: the interrupt, both walks, any wait for a lock, and stapio's reading.
echo "Instructions a sample, with 40 user frames:"
for cpus in 1 2 4; do
	export GUEST=$SCRATCH/guest-$cpus
	# Under -icount, QEMU stalls if the other CPUs start during the boot.
	GUEST_APPEND='tsc=reliable maxcpus=1' guest start -smp $cpus -icount shift=0,sleep=off
	for ((cpu = 1; cpu < cpus; cpu++)); do guest run sh -c "echo 1 >/sys/devices/system/cpu/cpu$cpu/online"; done
	alone=$(guest run "$PWD/shared_work" $cpus)
	sampled=$(stapwind profile --backend=stap -F 2000 -o out.folded -- "$PWD/shared_work" $cpus 2>errors)
	samples=$(awk '/descends/ { sum += $NF } END { print sum }' out.folded)
	echo "  $cpus CPUs: $(((sampled - alone) / samples)); $(grep -o '[0-9]* samples taken.*' errors)"
	# shellcheck disable=SC2016 # for the guest's shell
	[ $cpus != 1 ] || guest run env XDG_CACHE_HOME="$SCRATCH" PATH="$PATH" \
		STAPWIND_KERNEL_TREE="$STAPWIND_KERNEL_TREE" SYSTEMTAP_STAPRUN=/usr/bin/staprun sh -c '
		stapwind profile --backend=stap -o /run/out.folded -- true 2>/dev/null
		(head -1 /proc/stat; stapwind profile --backend=stap -o /run/out.folded -- head -1 /proc/stat 2>/dev/null) |
			awk "{ busy = \$2 + \$3 + \$4 + \$7 + \$8 - busy } END { print \"  millions until a command runs:\", 10 * busy }"'
	guest stop
done
