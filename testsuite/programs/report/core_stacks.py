# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Turns `stapwind core --json` into the lines of gdb_stacks.py, which also proves it is JSON."""
import json
import sys

with open(sys.argv[1], encoding="utf-8") as report:
    for thread in json.load(report)["threads"]:
        frames = thread["frames"]
        for frame, caller in zip(frames, frames[1:] + [None]):
            trampoline = caller and caller["method"] == "interrupt" != frame["method"]
            line = 0 if trampoline else frame["line"]
            print("frame", thread["tid"], frame["pc"], int(frame["inlined"]), line)
