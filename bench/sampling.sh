#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# `stapwind profile --backend=perf`, `report` and `stack`, beside perf, eu-stack and gdb.
# Only processes that it starts are sampled or stopped.
set -euo pipefail
bench=$(cd "$(dirname "$0")" && pwd) stapwind=$BUILD/stapwind
cd "$SCRATCH"
unset DEBUGINFOD_URLS
export LC_ALL=C
rate=999

cat >compiler <<'END'
echo '#include <regex>
bool f(const char *s) { return std::regex_match(s, std::regex(s)); }' | g++ -O1 -S -o /dev/null -xc++ -
END
cat >python <<'END'
/usr/bin/python3 -c 'import json, re
for _ in range(2500): re.sub(r"\d+", lambda m: m[0][::-1], json.dumps(sorted(str(i * i) for i in range(2000))))'
END
cp python native
echo ./index >rust
rustc -O -g -o index "$bench/sampling/index.rs"
export HOME=$SCRATCH
# That one program is the server too, under the name redis-server. It listens on no port.
ln -s /usr/bin/redis-check-rdb redis-server
cat >server <<'END'
./redis-server --port 0 --unixsocket socket --save '' >/dev/null &
until [ -S socket ]; do sleep 0.01; done
redis-benchmark -s socket -P 32 -n 600000 -r 100000 -t set,get,zadd,sadd >/dev/null
redis-cli -s socket shutdown; wait
END

# usage: cpu FILE COMMAND...    writes its CPU seconds and peak KiB there
cpu() { /usr/bin/time -o "$1" -f '%U %S %M' "${@:2}" 2>>errors; }
seconds() { awk '{ sum += $1 + $2 } END { print sum }' "$@"; }
least() { sort -g | sed -n 1p; }
share() { awk "BEGIN { printf \"%.${3:-2}f\", $1 / ($2) }"; }

# A stack is whole if it reaches the C library's or the loader's start of a thread.
root='__libc_start_main|start_thread|_dl_start'
whole_in_script() {
	awk -v RS= -v root="$root" '{ all++; whole += $0 ~ root } END { printf "%.1f%%", 100 * whole / all }' "$1"
}
whole_in_folded() {
	awk -v root="$root" -v unless="$2" '{ all += $NF; whole += $0 ~ root && $0 !~ unless ? $NF : 0 }
		END { printf "%.1f%%", 100 * whole / all }' "$1"
}

echo "At $rate Hz. The target's CPU time is relative to a run alone, and each is the least of three."
printf '%-9s %27s  %17s  %22s\n' '' "whole stacks" "target's CPU" "the tool's CPU seconds"
printf '%-9s %9s %8s %8s  %8s %8s  %11s %10s\n' '' ours exact perf ours perf ours perf
for load in compiler python native rust server; do
	options=(--backend=perf -F "$rate" -o ours.folded)
	[ $load != native ] || options+=(--native)
	for _ in 1 2 3; do
		cpu target sh "$load" && seconds target >>"$load.alone"
		cpu all "$stapwind" profile "${options[@]}" -- \
			/usr/bin/time -o target -f '%U %S' sh "$load"
		seconds target >>"$load.ours"
		share "($(seconds all) - $(seconds target))" 1 >>"$load.our-own" && echo >>"$load.our-own"
		cpu all perf record -q -N -e cpu-clock -F $rate --call-graph dwarf -o perf.data -- \
			/usr/bin/time -o target -f '%U %S' sh "$load"
		cpu scripted perf script -i perf.data --no-inline >stacks
		seconds target >>"$load.perf"
		share "($(seconds all scripted) - $(seconds target))" 1 >>"$load.perf-own" && echo >>"$load.perf-own"
	done
	alone=$(least <"$load.alone")
	printf '%-9s %9s %8s %8s  %8s %8s  %11s %10s\n' "$load" "$(whole_in_folded ours.folded '^$')" \
		"$(whole_in_folded ours.folded inexact)" "$(whole_in_script stacks)" \
		"$(share "$(least <"$load.ours")" "$alone")" "$(share "$(least <"$load.perf")" "$alone")" \
		"$(least <"$load.our-own")" "$(least <"$load.perf-own")"
done

echo "Milliseconds until the command runs, sampled:"
for tool in "$stapwind profile --backend=perf -o ours.folded" "perf record -q -N -e cpu-clock --call-graph dwarf -o perf.data"; do
	for _ in 1 2 3; do
		start=$(date +%s%N)
		echo $((($($tool -- date +%s%N 2>>errors) - start) / 1000000))
	done | least | xargs printf "  %-10s %s\n" "$(basename "${tool%% *}")"
done

for load in python compiler; do
	perf record -q -N -e cpu-clock -F 4000 -m 2048 --call-graph dwarf -o perf.data -- sh "$load" 2>>errors
	cpu ours "$stapwind" report perf.data -o ours.folded
	cpu scripted perf script -i perf.data --no-inline >stacks
	printf 'Reading %d samples of %s:\n' "$(awk '{ sum += $NF } END { print sum }' ours.folded)" "$load"
	for name in ours scripted; do
		awk -v name="${name/scripted/perf script}" '{ printf "  %-12s %6.2f s %6d MiB\n", name, $1 + $2, $3 / 1024 }' $name
	done
done
rm perf.data*

cc -O2 -g -pthread -o paused "$bench/sampling/paused.c"
echo "thread apply all backtrace" >all-stacks
for threads in 1 64; do
	echo "The longest pause of a process with $threads threads, in milliseconds; the least of five:"
	for tool in "$stapwind stack" "eu-stack -i -s -p" "gdb -nx -batch -x all-stacks -p"; do
		for _ in 1 2 3 4 5; do
			# shellcheck disable=SC2086 # a command and its options
			./paused "$threads" $tool 2>>errors
		done | least | xargs printf "  %-10s %s\n" "$(basename "${tool%% *}")"
	done
done
