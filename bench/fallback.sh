#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# How right the fallback is on Debian's programs, with their tables hidden. Fails below its targets.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$SCRATCH"
unset DEBUGINFOD_URLS
status=0

cc -O2 -D_GNU_SOURCE -I"$root" -o stepper "$root"/testsuite/unit/unwind/stepper/*.c \
	"$BUILD/libtranslator.a" -ldw -lelf -lz -llzma -lzstd -lbz2
find "$root/runtime/unwind" -name '*.c' -printf '#include "%p"\n' | sort >unit.c

# measure NAME COMMAND...: a line for all tables hidden, and one for the worst single object.
# Each program scores 99.9% found and 0.1% false or better; the margin is for the luck of sampling.
measure() {
	local name=$1
	shift
	./stepper -s -n 2000 "$@" >verdicts 2>errors || { cat errors >&2 && return 1; }
	awk -v name="$name" '$1 == "hidden" && $4 >= 50 {
		found = 100 * $12 / $8; wrong = 100 * ($10 - $12) / $10
		line = sprintf("%-8s %-24s %6d %6.1f%% %6.1f%% %6.1f%% %6d", name,
			substr($2, 2, length($2) - 2), $4, found, wrong, 100 * $6 / $4, $14 / $8)
		if (found < 99.7 || wrong > 0.3) missed = 1
		if ($2 == "{all}") all = line
		else if (!worst || found - wrong < lowest) { worst = line; lowest = found - wrong }
	}
	END { print all; print worst; exit missed || !all }' verdicts || status=1
}

printf '%-8s %-24s %6s %7s %7s %7s %6s\n' program hidden stacks found false whole work
# shellcheck disable=SC2016 # the script is for the shell under test
measure bash /bin/bash -c 'f() { [[ $1 =~ 1+ ]] && echo "${1//1/a}"; }; while :; do f $((i++)); done'
measure cc1 "$(gcc -print-prog-name=cc1)" -quiet -O2 unit.c -o unit.s
measure clang clang -fintegrated-cc1 -O2 -S unit.c -o unit.s
# shellcheck disable=SC2016 # likewise
measure dash /bin/dash -c 'f() { case $1 in *1*) echo "${1#1}" ;; esac; }; while :; do f $((i += 1)); done'
measure gdb gdb -nx -batch -ex 'info functions ^str' "$(cc -print-file-name=libc.so.6)"
measure openssl /usr/bin/openssl speed -seconds 1 -bytes 1024 rsa2048 ecdsap256 sha256 aes-128-cbc
# shellcheck disable=SC2016 # the script is for perl
measure perl /usr/bin/perl -e 'while (1) { my %h; $h{"k$_"} = sprintf("%g", $_ / 3) for 1 .. 3000;
	my @a = sort { $a cmp $b } map { s/(\d)+/<$1>/r } values %h }'
measure python3 /usr/bin/python3 -c 'import argparse, asyncio, decimal, json, re, unittest
while True: json.loads(json.dumps([re.sub("1", "x", str(i * 1.5)) for i in range(3000)]))'
measure sqlite3 /usr/bin/sqlite3 :memory: 'create table t(a, b); create index i on t(b);
	with recursive c(x) as (select 1 union all select x + 1 from c limit 200000)
	insert into t select x, hex(x * 7919 % 10007) from c;
	select count(*) from t x join t y on x.b = y.b group by x.a order by 1'
measure xz /usr/bin/xz -T1 -c "$(cc -print-file-name=libc.so.6)"
exit "$status"
