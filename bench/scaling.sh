#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# The translator's time and memory for each row, from libLLVM's number of rows to ten times that.
set -euo pipefail
export LC_ALL=C

stapwind=$BUILD/stapwind
make_elf=$(dirname "$0")/../testsuite/programs/limits/make_elf.py
llvm_rows=816896
factors=(1 2 5 10)
status=0

for factor in "${factors[@]}"; do
	python3 "$make_elf" program $((factor * llvm_rows)) "$SCRATCH/$factor"
done

# usage: measure TITLE OPTION    Fails the run if a row costs over 1.5 times what it does at first.
measure() {
	for _ in 1 2 3; do
		for factor in "${factors[@]}"; do
			/usr/bin/time -f "$((factor * llvm_rows)) %U %S %M" -a -o "$SCRATCH/runs" \
				"$stapwind" tables --format=raw "$2" -o "$SCRATCH/table" "$SCRATCH/$factor"
		done
	done
	printf '%s\n%10s %8s %8s %10s %10s\n' "$1" rows seconds MiB ns/row bytes/row
	awk '{ print $1, $2 + $3, $4 }' "$SCRATCH/runs" | sort -k1,1n -k2,2n | awk '!seen[$1]++ {
		time = $2 * 1e9 / $1; memory = $3 * 1024 / $1
		if (NR == 1) { first_time = time; first_memory = memory }
		in_step = time <= 1.5 * first_time && memory <= 1.5 * first_memory
		printf "%10d %8.2f %8d %10d %10d%s\n", $1, $2, $3 / 1024, time, memory, in_step ? "" : "  MISSED"
		missed += !in_step
	} END { exit missed }' || status=1
	rm "$SCRATCH/runs"
}

measure "Rules" --no-symbols
measure "Rules, names and lines" --lines

# A quick table that is wrong would prove nothing.
last=$(printf %08x $((0x1000 + (10 * llvm_rows / 8 - 1) * 64)))
"$stapwind" dump --at="$last" "$SCRATCH/table" | grep -q "<function_$last+0x0> /src/a.c:1 cfa=rsp+8 "
rm "${factors[@]/#/$SCRATCH/}"
exit "$status"
