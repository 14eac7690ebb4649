# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""many_stacks.py FILE COUNT: writes that many distinct folded stacks, 20 to 40 frames deep, of 5,000 functions."""
import random
import sys

random.seed(1)
stacks, seen = [("p", *(f"f{i}" for i in range(20)))], set()
while len(stacks) < int(sys.argv[2]):
    stack = random.choice(stacks)[:random.randint(2, 34)]
    stack += tuple(f"f{random.randrange(5000)}" for _ in range(max(random.randint(1, 7), 21 - len(stack))))
    if stack not in seen:
        seen.add(stack)
        stacks.append(stack)
with open(sys.argv[1], "w") as out:
    out.writelines(f"{';'.join(stack)} 1\n" for stack in stacks)
