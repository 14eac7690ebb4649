#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# The size of tables beside the CFI that they replace, and the translator's speed beside readelf's.
set -euo pipefail
export LC_ALL=C

stapwind=$BUILD/stapwind
status=0

library() {
	realpath "$(cc -print-file-name="$1")"
}

# The CFI, and its index. .debug_frame has none, so it gets 8 bytes an FDE, as in .eh_frame_hdr.
cfi_bytes() {
	local total=0 name size
	while read -r name size; do
		total=$((total + 16#$size))
		if [ "$name" = .debug_frame ]; then
			total=$((total + 8 * $(readelf -wf "$1" | grep -c ' FDE ')))
		fi
	done < <(readelf -SW "$1" | sed 's/^.*\] //' |
		awk '$1 ~ /^\.(eh_frame|eh_frame_hdr|debug_frame)$/ { print $1, $5 }')
	echo "$total"
}

# Prints a label and the ratio of two numbers, and fails the run unless it meets a bound.
report() {
	awk -v label="$1" -v top="$2" -v bottom="$3" -v relation="$4" -v bound="$5" 'BEGIN {
		ratio = top / bottom
		met = relation == "<=" ? ratio <= bound : ratio >= bound
		printf "%-24s %10d %10d %6.2f  (%s %s)%s\n", label, top, bottom, ratio, relation, bound,
			met ? "" : "  MISSED"
		exit !met
	}' || status=1
}

# Runs a command, and adds its processor time in milliseconds to the list with this name.
measure() {
	local TIMEFORMAT='%3U %3S' list=$SCRATCH/$1.times
	shift
	{ time "$@" >/dev/null 2>"$SCRATCH/errors"; } 2>&1 | awk '{ print ($1 + $2) * 1000 }' >>"$list"
}

least() {
	sort -n "$SCRATCH/$1.times" | sed -n 1p
}

llvm=$(library libLLVM-14.so.1)
printf '%-24s %10s %10s %6s\n' "Bytes, without symbols" table CFI ratio
for file in "$(library libc.so.6)" "$(library libcrypto.so.3)" "$KERNEL/build/vmlinux" "$llvm"; do
	"$stapwind" tables --format=raw --no-symbols -o "$SCRATCH/table" "$file"
	report "${file##*/}" "$(stat -c %s "$SCRATCH/table")" "$(cfi_bytes "$file")" '<=' 0.7
done

printf '\n%-24s %10s %10s %6s\n' "libLLVM, milliseconds" readelf stapwind ratio
for _ in 1 2 3 4 5 6 7; do
	measure readelf readelf -wF "$llvm"
	measure c "$stapwind" tables "$llvm"
	measure raw "$stapwind" tables --format=raw "$llvm"
done
report "tables" "$(least readelf)" "$(least c)" '>=' 4
report "tables --format=raw" "$(least readelf)" "$(least raw)" '>=' 4
exit "$status"
