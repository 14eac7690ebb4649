#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Stacks in a probe, beside stock SystemTap: guest instructions, module size and build time.
set -euo pipefail
root=$(dirname "$(dirname "$(realpath "$0")")")
export GUEST=$SCRATCH/guest PATH=$root/testsuite/harness:$PATH
cd "$SCRATCH"
trap 'guest stop' EXIT

# With no rc file, so that only these functions decide what is used.
ours() { SYSTEMTAP_DIR=$SCRATCH/systemtap stapwind stap "$@"; }
# Stock 4.8 does not compile on this kernel, so it gets our one-function shim and nothing else.
stock() { ours -B stapwind_obstacle=benchmark "$@" 2> >(grep -v benchmark >&2); }

field() { awk -v name="$2" -v column="$3" '$1 == name { print $column }' "$1"; }
row() { awk -v name="$1" -v stock="$2" -v ours="$3" -v by="${4:-1}" \
	'BEGIN { printf "%-52s %10.1f %10.1f %7.3f\n", name, stock / by, ours / by, ours / stock }'; }

# Prints the CPU and elapsed seconds of the best of three uncached builds, and the module's bytes.
build_cost() {
	local TIMEFORMAT='%U %S %R' round
	for round in 0 1 2; do
		{ time "$@" -p4 -m "cost$round" >/dev/null 2>&1; } 2>&1
	done | awk '{ print $1 + $2, $3 }' | sort -n | head -n 1 | tr '\n' ' '
	stat -c %s cost0.ko
}

guest start -smp 1 -icount shift=0,sleep=off
cc -O2 -g -I"$root" -o paths "$root/bench/probe/paths.c"
cp paths cold
cc -O2 -o protects "$root/bench/probe/protects.c"
work='./paths random 2000; dd if=/dev/zero of=/stapwind/ext4/file bs=4k count=500 status=none'
common=(-g -DSTP_NO_OVERLOAD -DMAXBACKTRACE=128 -DSTAPWIND_NO_HELPER -d "$PWD/paths" --ldd)
python=(-d /usr/bin/python3 -d /usr/lib/python3*/lib-dynload/_sqlite3.*.so
	-d /usr/lib/python3*/lib-dynload/_json.*.so -d /usr/lib/*/libsqlite3.so.0)
real="/usr/bin/python3 $root/bench/nodes.py 1"
for side in stock ours; do
	"$side" "${common[@]}" -d kernel -d ext4 "$root/bench/probe/frames.stp" -c "sh -c '$work'" >"$side.walk"
	"$side" "${common[@]}" -DMAXACTION=10000 "${python[@]}" -d kernel "$root/bench/probe/real.stp" \
		-c "$real" >"$side.real"
	"$side" "${common[@]}" -DMAXACTION=10000 -DMAXSTRINGLEN=4096 -s 64 "${python[@]}" -d "$PWD/cold" -d kernel -d ext4 \
		"$root/bench/probe/calls.stp" "$side" -c "sh -c '$work; ./cold random 180; $real'" >"$side.calls"
done
protects='./protects 2; ./protects 2000; ./protects 20000'
guest run sh -c "$protects" >bare.protects
ours -e 'probe begin { if (!pid()) print_ubacktrace() }' -c "sh -c '$protects'" >ours.protects
ours "${common[@]}" -I "$root/testsuite/guest/tapset" "$root/bench/probe/ids.stp" \
	-c "sh -c './paths tree 100000; ./paths tree 2000'" >ids
ours "${common[@]}" -I "$root/testsuite/guest/tapset" "$root/bench/probe/ids.stp" \
	-c "sh -c './paths random 2000; ./paths random 2000'" >random.ids
ours "${common[@]}" "${python[@]}" "$root/bench/probe/mixed.stp" -c "/usr/bin/python3 $root/bench/probe/deep.py" >mixed

printf '%-52s %10s %10s %7s\n' '' stock Stapwind ratio
echo 'instructions a frame, in whole calls:'
awk -F '|' '$1 != "cost" || !$5 { next }
	NR == FNR { stock[$2, $3] = $4 / $5; next }
	{ was = stock[$2, $3]; now = $4 / $5
	  printf "  %-50s %10s %10.1f %7s\n", $2 ": " $3, was ? sprintf("%.1f", was) : "", now, was ? sprintf("%.3f", now / was) : "" }' \
	stock.calls ours.calls
for mappings in 2 2000 20000; do
	row "mprotect among $mappings mappings: no script, and -c" "$(field bare.protects $mappings 2)" "$(field ours.protects $mappings 2)"
done
row 'instructions a frame, ustack(36)' "$(field stock.walk user 2)" "$(field ours.walk user 2)" 36
row 'instructions a frame, stack(9) in ext4' "$(field stock.walk kernel 2)" "$(field ours.walk kernel 2)" 9
row "  the same, with the kernel's own walk for stock" "$(field ours.walk orc 2)" "$(field ours.walk kernel 2)" 9
share() { awk -v side="$2" -v of="$3" '$1 == side { print $of / $(of + 1) }' "$1.real"; }
for side in user kernel; do
	row "instructions a frame, Python's whole $side stacks" "$(share stock $side 2)" "$(share ours $side 2)"
	row '  frames a stack' "$(share stock $side 3)" "$(share ours $side 3)"
done

# shellcheck disable=SC2034 # used through the name reference below
main_job=(-d kernel -d ext4 -d /bin/dd --ldd -e
	'probe module("ext4").function("ext4_file_write_iter") { print_backtrace(); print_ubacktrace() }')
# shellcheck disable=SC2034
small_job=(-d /bin/dd --ldd -e 'probe timer.profile { print_ubacktrace() }')
for job in main small; do
	declare -n arguments=${job}_job
	read -r stock_seconds stock_elapsed stock_bytes < <(build_cost stock "${arguments[@]}")
	read -r our_seconds our_elapsed our_bytes < <(build_cost ours "${arguments[@]}")
	row "module KiB, $job job" "$stock_bytes" "$our_bytes" 1024
	row "stap -p4 CPU seconds, $job job" "$stock_seconds" "$our_seconds"
	row "  elapsed seconds" "$stock_elapsed" "$our_elapsed"
done

# A hex string takes 15 bytes a frame and a NUL. An id takes 8, and its share of the tree.
frames=$(field ids id 3) stacks=$(field ids memory 3)
row "key bytes a stack, for $stacks of $frames frames" $((stacks * (15 * frames + 1))) \
	$((stacks * 8 + $(field ids memory 2))) "$stacks"
id_cost() { awk -v which="$2" '$1 == "id" { printf "a known id, %s: %.1f instructions a frame more than the walk\n", which, $2 / $3 }' "$1"; }
id_cost ids 'of stacks that differ in their last 5 frames'
id_cost random.ids 'of stacks that differ in 36 frames'
awk 'NR == 1 { depth = $1; cost = $2 } END { printf "a known mixed id: %d instructions at %d frames, and %.1f for each more of Python\n", cost, depth, ($2 - cost) / ($1 - depth) }' mixed
