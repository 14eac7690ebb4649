# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Makes and frees threads, generators and code objects, and exits with some still running."""
import _thread
import os


def descend(depth):
    if depth:
        yield from descend(depth - 1)
    yield os.write(1, b".")


def churn(rounds):
    for number in range(rounds):
        names = {"descend": descend}
        exec(f"def made_{number}(depth): return sum(descend(depth))", names)
        sorted([number % 9], key=names[f"made_{number}"])


for _ in range(3):
    _thread.start_new_thread(churn, (1000,))
churn(50)
