#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# How many samples of an arm32 program have the right stack: `perf record -g`, then Stapwind.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
export PATH=$root/testsuite/harness:$PATH
KERNEL=$(prepare-guest bookworm-armhf "$KERNEL/..")
export KERNEL GUEST=$SCRATCH/guest SYSTEMTAP_DIR=$SCRATCH/systemtap
cd "$SCRATCH"
trap 'guest stop' EXIT
# Counted time gives the same number of samples however busy the host is.
guest start -smp 1 -icount shift=2,sleep=off

gcc=arm-linux-gnueabihf-gcc clang="clang --target=arm-linux-gnueabihf"
declare -A compilers=([apcs]="$gcc -marm -mapcs-frame" [gccA]="$gcc -marm" [gccT]="$gcc -mthumb"
	[clangA]="$clang -marm" [clangT]="$clang -mthumb")
none="-fno-unwind-tables -fno-asynchronous-unwind-tables"
declare -A unwinding=([fp]="$none -fno-omit-frame-pointer" [tab]="-funwind-tables -fomit-frame-pointer"
	[no]="$none -fomit-frame-pointer")
programs=() objects=()
for kind in fp tab no; do
	for compiler in apcs gccA gccT clangA clangT; do
		for level in O0 O2; do
			name=$compiler-$level-$kind
			# shellcheck disable=SC2086 # lists of words
			${compilers[$compiler]} -$level ${unwinding[$kind]} -I"$root" -o "$name" \
				"$root/bench/arm/chain.c"
			programs+=("$name") objects+=(-d "$PWD/$name")
		done
	done
done
printf './%s\n' "${programs[@]}" >workload

script='probe timer.profile { if (user_mode()) { println("program ", execname()); print_ubacktrace() } }'
ours() { stapwind stap "${objects[@]}" -DMAXBACKTRACE=5 -DSTP_NO_OVERLOAD -DSTAPWIND_NO_HELPER -c 'sh workload' -e "$script" "$@"; }
ours -p4 >/dev/null &
building=$!

# Both make a line for each sample: the program, and then the names of its frames.
guest run sh -c 'perf record -q -N -g -e cpu-clock:u -F 250 -o /tmp/data sh workload &&
	perf script -i /tmp/data -F comm,ip,sym' |
	awk '/^[^ \t]/ { printf "\n%s", $1; next } NF { printf " %s", $2 }' >perf.samples
wait "$building"
ours |
	awk '$1 == "program" { printf "\n%s", $2; next }
		$2 == ":" { sub(/\+.*/, "", $3); printf " %s", $3 }' >stapwind.samples

share() {
	awk -v name="$1" '$1 == name && $2 == "spin" { all++; right += / spin inner middle outer main( |$)/ }
		END { if (!all) exit 1; printf "%6.0f%% of %4d", 100 * right / all, all }' "$2.samples"
}

printf '%-16s %15s %15s\n' program perf Stapwind
for name in "${programs[@]}"; do
	perf=$(share "$name" perf)
	ours=$(share "$name" stapwind)
	printf '%-16s %s %s\n' "$name" "$perf" "$ours"
done
