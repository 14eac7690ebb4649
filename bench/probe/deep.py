# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Makes a system call under 10 and under 70 frames of two functions that call each other."""
import os


def ping(depth):
    return pong(depth - 1) if depth else os.getpgid(0)


def pong(depth):
    return ping(depth - 1)


for frames in [10, 70] * 100:
    ping(frames)
