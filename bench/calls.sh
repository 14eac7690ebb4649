#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# The preloads of `stapwind calls` beside LTTng's own, and its reader beside babeltrace2.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/testsuite/programs/calls
cd "$SCRATCH"

# A snapshot session: its buffers never fill, and nothing reads them while the program runs.
contest() {
	local ours=$BUILD/.libs/$1 theirs=$2 program=$3 label=$4
	shift 4
	CREATE=--snapshot CHANNEL='--subbuf-size 256k --num-subbuf 4' "$tools/isolated" \
		"$tools/own-session" "$PWD/unused" "$ours:$theirs" 'stapwind_calls*,lttng_ust_cyg*' \
		sh -c 'exec "$@" >&3' sh "./$program" "$ours" "$theirs" "$label" "$@" 3>&1 2>session.log
}

cc -O2 -g -finstrument-functions -o plain "$root/bench/calls/loop.c"
cc -O2 -g -finstrument-functions -fno-omit-frame-pointer -o framed "$root/bench/calls/loop.c"
cc -O2 -g -finstrument-functions -shared -fPIC -Wl,-Bsymbolic -o plugin.so "$root/bench/calls/loop.c"
echo "Nanoseconds a call, entry and exit together; the ratio is ours to LTTng's."
printf '%-16s %-28s %8s %8s %7s\n' preload calls LTTng ours ratio
contest libstapwind-calls.so liblttng-ust-cyg-profile.so.1 plain robust ./plugin.so
contest libstapwind-calls.so liblttng-ust-cyg-profile.so.1 framed 'robust, with fp'
contest libstapwind-calls-fast.so liblttng-ust-cyg-profile-fast.so.1 plain fast

echo
echo "Reading: CPU seconds and peak memory."
printf '%-10s %-32s %8s %8s\n' events reader seconds KiB
cc -O2 -g -finstrument-functions -o shapes "$tools/shapes.c"
for rounds in 10000 100000; do
	"$tools/isolated" "$BUILD/stapwind" calls record --block -o trace ./shapes recurse 9 "$rounds"
	for reader in "babeltrace2 -o dummy" babeltrace2 "stapwind calls report"{" --table",}; do
		# shellcheck disable=SC2086
		PATH=$BUILD:$PATH /usr/bin/time -o time.log -f '%U %S %M' $reader trace >/dev/null
		awk -v events=$((20 * rounds)) -v reader="$reader" \
			'{ printf "%-10d %-32s %8.2f %8d\n", events, reader, $1 + $2, $3 }' time.log
	done
	rm -r trace
done
