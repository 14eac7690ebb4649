# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""shapes.py wait|abort|mark|spin SECONDS: reaches `leaf` in several ways, each in a thread of its own.

There it writes the interpreter's own traceback to the file `expected`, innermost first, and then
waits, makes a system call that a script can recognise, or computes.
"""
import asyncio
import os
import signal
import sys
import threading
import time

WAY, ready = sys.argv[1], threading.Semaphore(0)
expected = open(sys.argv[3] if len(sys.argv) > 3 else "expected", "w", encoding="utf-8", buffering=1)


def note(frame):
    lines = []
    while frame:
        code = frame.f_code
        lines.append(f"{getattr(code, 'co_qualname', code.co_name)} at {code.co_filename}:{frame.f_lineno}")
        frame = frame.f_back
    expected.write("|".join(lines) + "\n")
    ready.release()


def spin():
    end = time.thread_time() + float(sys.argv[2])
    while time.thread_time() < end:
        sum(i * i for i in range(2000))


def leaf(*_):
    note(sys._getframe()); spin() if WAY == "spin" else os.getpgid(0) if WAY == "mark" else time.sleep(1000)
    return 0


class Größe:
    def 値(self):
        return leaf()

    def __add__(self, other):
        return self.値()


def generates():
    yield 1
    yield leaf()


def delegates():
    yield from generates()


async def awaited():
    await asyncio.sleep(0)
    leaf()


async def awaits():
    await awaited()


def recurses(depth):
    if depth:
        return recurses(
            depth - 1)
    return leaf()


def far_into_its_function():
    exec(compile("\n" * 300 + "x = 1\n" * 200 + "leaf()", "<made up \U0001f40d>", "exec"), {"leaf": leaf})


SHAPES = (lambda: sorted([1], key=leaf), lambda: Größe() + 1, lambda: list(delegates()),
          lambda: asyncio.run(awaits()), lambda: recurses(30), far_into_its_function)
for shape in SHAPES:
    thread = threading.Thread(target=shape, daemon=True)
    thread.start()
    ready.acquire()
    if WAY in ("spin", "mark"):
        thread.join()
if WAY in ("wait", "abort"):
    time.sleep(0.5)
    print("ready", flush=True)
    note(sys._getframe()); os.kill(os.getpid(), signal.SIGABRT) if WAY == "abort" else time.sleep(1000)
if WAY == "mark":
    # A code object gets the address of one before it, and differs from that in one thing.
    addresses = set()
    for name, file, gap in [("one", "a.py", 1), ("two", "a.py", 1), ("two", "b.py", 1), ("two", "b.py", 2)] * 5:
        scope = {"os": os}
        exec(compile(f"def {name}():" + "\n" * gap + " os.getsid(0)", file, "exec"), scope)
        addresses.add(id(scope[name].__code__))
        scope[name]()
        scope.clear()
    print(f"addresses {len(addresses)}", file=sys.stderr)
