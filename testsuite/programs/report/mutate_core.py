# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""mutate_core.py STAPWIND CORE ROUNDS: damages a 64-bit core where it matters, in seeded ways."""
import json
import random
import struct
import subprocess
import sys

PT_LOAD, PT_NOTE = 1, 4
SP_IN_NOTES = 20 + 112 + 19 * 8  # the first note's header, then into its registers


def regions_of(core):
    """The headers, the notes, the top of the first stack, and the mapped files' headers."""
    (table,), (count,) = struct.unpack_from("<Q", core, 32), struct.unpack_from("<H", core, 56)
    regions, sp = [(0, 64), (table, 56 * count)], None
    for number in range(count):
        kind, _, offset, address, _, size = struct.unpack_from("<IIQQQQ", core, table + 56 * number)
        if kind == PT_NOTE:
            (sp,) = struct.unpack_from("<Q", core, offset + SP_IN_NOTES)
            regions += [(offset, 360), (offset, min(size, 3000))]
        elif kind == PT_LOAD and address <= sp < address + size:
            regions += [(offset + sp - address, min(512, address + size - sp))] * 2
        elif kind == PT_LOAD and size and core[offset:offset + 4] == b"\x7fELF":
            regions.append((offset, 1024))
    return regions


def mutated(core, regions, dice):
    damaged = bytearray(core)
    for _ in range(dice.randint(1, 12)):
        start, size = dice.choice(regions)
        at = (start + dice.randrange(size)) & ~3
        value = dice.choice([b"\0" * 8, b"\xff" * 8, dice.randbytes(1), dice.randbytes(8)])
        damaged[at:at + len(value)] = value
    return damaged[:dice.randrange(len(damaged))] if dice.random() < 0.15 else damaged


def main(stapwind, path, rounds):
    with open(path, "rb") as file:
        core = file.read()
    regions, reports, failures = regions_of(core), set(), 0
    for seed in range(int(rounds)):
        with open(path + ".mutated", "wb") as file:
            file.write(mutated(core, regions, random.Random(seed)))
        run = subprocess.run([stapwind, "core", "--json", file.name], capture_output=True,
                             check=False, timeout=300)
        explained = all(line.startswith(b"stapwind: ") for line in run.stderr.splitlines())
        if run.returncode != bool(run.stderr) or not explained:
            failures += 1
            print("seed", seed, "status", run.returncode, run.stderr.decode(errors="replace"))
        elif run.stdout:
            reports.add(json.dumps(json.loads(run.stdout)["threads"]))
    print("FAIL:" if failures else "PASS:", "each gives JSON or an error, and no sanitizer speaks")
    print("PASS:" if len(reports) > 5 else "FAIL:", "the damage reaches the stacks")


main(*sys.argv[1:])
