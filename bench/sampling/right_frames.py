# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Judges a program's folded profile by the calls that the interpreter reports in a run of its own.

usage: right_frames.py FOLDED PROGRAM [ARGUMENT...]
"""
import os
import re
import sys


def name_of(frame):
    return f"{frame.f_code.co_qualname} ({os.path.basename(frame.f_code.co_filename)})"


def note_call(frame, event, _):
    if event == "call":
        calls.add((name_of(frame.f_back), name_of(frame)))


folded, *sys.argv = sys.argv[1:]
calls = set()
with open(sys.argv[0], encoding="utf-8") as source:
    program = compile(source.read(), sys.argv[0], "exec")
# The program must import for itself what this script has imported.
for module in [name for name in sys.modules if re.match(r"(re|enum|functools|collections|_?operator|"
                                                        r"keyword|reprlib|copyreg|types)\b", name)]:
    del sys.modules[module]
sys.setprofile(note_call)
exec(program, {"__name__": "__main__"})
sys.setprofile(None)

root = f"<module> ({os.path.basename(sys.argv[0])})"
right = wrong = without = 0
with open(folded, encoding="utf-8") as lines:
    for line in lines:
        stack, count = line.rsplit(" ", 1)
        frames = [frame for frame in stack.split(";") if re.search(r" \(.*(\.py|>)\)$", frame)]
        if "[incomplete" in stack:
            without += int(count)
        elif frames[:1] == [root] and calls.issuperset(zip(frames, frames[1:])):
            right += int(count)
        elif root in frames:
            wrong += int(count)
print(f"{right} right, {wrong} with a call that the program never makes, {without} incomplete")
