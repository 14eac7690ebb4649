# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Compares `stapwind calls report --stacks`, on standard input, with the diaries in a folder.

Prints counts, as pairs of a name and a number.
"""
import bisect
import collections
import functools
import pathlib
import sys


def nanoseconds(text):
    return int(text.replace(".", ""))


@functools.lru_cache(maxsize=1024)
def traced_part(stack):
    return ";".join(name for name in stack.split(";") if name.startswith("t_"))


counts = collections.Counter(calls=0, entries=0, right=0, wrong=0, unknown=0, uncertain=0,
                             gaps=0, ticks=0)
diaries = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    lines = [line.split(" ") for line in path.read_text().splitlines() if line.count(" ") == 2]
    diaries[path.name] = [nanoseconds(line[0]) for line in lines], [line[2] for line in lines]
    counts["calls"] += sum(line[1] == "+" for line in lines)

threads = set()
for line in sys.stdin:
    if "[gap:" in line:
        counts["gaps"] += 1
        continue
    time, thread, kind, stack = line.rstrip("\n").split(" ", 3)
    if stack.startswith("[unknown];") or stack.endswith("[nesting uncertain]"):
        counts["unknown" if stack.startswith("[unknown];") else "uncertain"] += 1
        continue
    threads.add(thread)
    names = traced_part(stack)
    times, stacks = diaries[thread]
    index = bisect.bisect(times, nanoseconds(time)) - 1
    allowed = [stacks[index] if index >= 0 else ""]
    if names.endswith("t_tick"):
        # A call is written down a little before it starts, and a little after it has ended.
        allowed.append(allowed[0].rpartition(";")[0])
        names = names.rpartition(";")[0]
        counts["ticks"] += 1
    else:
        counts["entries"] += kind == "entry" and stack.rpartition(";")[2].startswith("t_")
    is_right = names in allowed
    counts["right" if is_right else "wrong"] += 1
    if not is_right and counts["wrong"] <= 3:
        print(f"{line}should be {allowed[0]}", file=sys.stderr)
print(*(f"{name} {count}" for name, count in counts.items()), "threads", len(threads))
