#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Time and memory of the symbolizer and of `stapwind core`, beside other tools on the same input.
set -euo pipefail
programs=$(cd "$(dirname "$0")/../testsuite/programs/report" && pwd)
cd "$SCRATCH"
unset DEBUGINFOD_URLS

# measure NAME COMMAND...: the best CPU time of three runs, beside that of stapwind's.
measure() {
	local name=$1 seconds kilobytes
	shift
	for _ in 1 2 3; do
		/usr/bin/time -o usage -f '%U %S %M' "$@" <input >output 2>&1
		awk '{ print $1 + $2, $3 }' usage
	done | sort -g | sed -n 1p >best
	read -r seconds kilobytes <best
	[ "$name" != stapwind ] || ours=$seconds
	awk -v name="$name" -v seconds="$seconds" -v ours="$ours" -v kilobytes="$kilobytes" 'BEGIN {
		printf "  %-14s %6.2f s %6.1fx %6d MiB\n", name, seconds, seconds / ours, kilobytes / 1024
	}'
}

vmlinux=$KERNEL/build/vmlinux
build_id=$(readelf -n "$vmlinux" | awk '/Build ID/ { print $3 }')
stext=0x$(nm "$vmlinux" | awk '$3 == "_stext" { print $1 }')
addresses=5000
printf 'unit 1 kernel %s - -\nroot 1 complete\n' "$build_id" >records
for ((id = 2; id < addresses + 2; id++)); do
	offset=$((id * 2003))
	printf 'node %d 1 1 %x exact -\nsample %d 0 1 1 1 p\n' $id $offset $id >>records
	printf '%x\n' $((stext + offset))
done >input
echo end >>records
echo "Names, inlined frames and lines of $addresses addresses spread over vmlinux:"
measure stapwind env PATH="$programs/mock:$PATH" MOCK_RECORDS=records \
	STAPWIND_KERNEL_TREE="$KERNEL/build" XDG_CACHE_HOME="$SCRATCH" "$BUILD/stapwind" profile --backend=stap -o out.pb.gz
measure addr2line addr2line -fie "$vmlinux"
measure llvm-addr2line llvm-addr2line -fie "$vmlinux"

cc -O2 -g -fno-optimize-sibling-calls -pthread -o crash "$programs"/{crash,relay}.c
gdb=(gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-load off')
(ulimit -s 2048 && "${gdb[@]}" -ex run -ex 'gcore overflow' --args ./crash overflow) >output 2>&1
echo "The $("$BUILD/stapwind" core overflow | grep -c '^#') frames of a core with a stack overflow:"
measure stapwind "$BUILD/stapwind" core overflow
measure eu-stack eu-stack -n 0 -i -s --core overflow -e crash
measure gdb "${gdb[@]}" -ex 'thread apply all backtrace' crash overflow
