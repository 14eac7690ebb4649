#!/bin/bash
# SPDX-License-Identifier: MIT OR GPL-2.0-only
# Python's frames with the perf back end: how many are right, and what they cost beside py-spy.
set -euo pipefail
bench=$(cd "$(dirname "$0")" && pwd)
cd "$SCRATCH"
unset DEBUGINFOD_URLS
load=(/usr/bin/python3 "$bench/nodes.py" 4)
command -v "${PY_SPY:=py-spy}" >/dev/null || { echo "py-spy is not installed" >&2 && exit 1; }

"$BUILD/stapwind" profile --backend=perf -F 999 -o out.folded -- /usr/bin/python3 "$bench/nodes.py" 40 2>errors
echo "Samples of nodes.py: $(/usr/bin/python3 "$bench/sampling/right_frames.py" out.folded "$bench/nodes.py" 1)"

# A pause costs the target no CPU time, so this is the time that it takes by its own clock.
timed='import runpy, sys, time
sys.argv = sys.argv[1:]
start = time.monotonic()
runpy.run_path(sys.argv[0])
print(time.monotonic() - start, file=open("seconds", "a"))'
least_of_three() {
	rm -f seconds
	for _ in 1 2 3; do "$@" "${load[0]}" -c "$timed" "${load[@]:1}" >>errors 2>&1 || true; done
	sort -g seconds | sed -n 1p
}

alone=$(least_of_three env)
# At 999 Hz py-spy falls behind, and hardly lets the target run.
ours=$(least_of_three "$BUILD/stapwind" profile --backend=perf -F 99 -o out.folded --)
theirs=$(least_of_three "$PY_SPY" record --native -r 99 -f raw -o spy.folded --)
fast=$(least_of_three "$BUILD/stapwind" profile --backend=perf -F 999 -o out.folded --)
awk "BEGIN { printf \"The target's time, relative to a run alone: at 99 Hz %.2f, and %.2f with py-spy; at 999 Hz %.2f\n\",
	$ours / $alone, $theirs / $alone, $fast / $alone }"
