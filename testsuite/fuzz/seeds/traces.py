# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for `calls`: a program's calls as each preload would tell them, and a trace's files."""
import random
import struct

from programs import build_id_of, run, save

ENTRY, EXIT, GAP, NODES, OBJECT, LOAD, BUILD_ID, PROCESS_NAME = range(8)
FAST, CALL_SITE, STACK = range(3)
FORMS = 8
WHOLE, CUT, FIRST_NODE = 1, 2, 3
SIZE = 0x8000
chance = random.Random(1)


def value(low, high=0, shift=0):
    return struct.pack("<HHB", low, high, shift)


def id_of(number):
    return value(number, 5, 26)


def counted(items):
    return bytes([len(items)]) + b"".join(items)


def text(string):
    return bytes([len(string)]) + string.encode()


def event(kind, *fields, detail=0):
    return bytes([kind | detail << 3, 0x11]) + value(chance.randrange(2000)) + b"".join(fields)


def loading(path, detail):
    build_id = counted([value(byte) for byte in bytes.fromhex(build_id_of(path))])
    name = event(PROCESS_NAME, text("a<b>"))
    if detail == STACK:
        return name + event(OBJECT, id_of(1), value(0), value(SIZE), value(0), b"\1", build_id,
                            text(str(path)))
    return name + event(LOAD, value(0), value(SIZE), b"\1", text(str(path))) + \
        event(BUILD_ID, value(0), build_id)


def wander(functions, detail):
    """Calls and returns, with a jump and a gap now and then."""
    open_calls, next_node = [], FIRST_NODE
    for _ in range(24):
        step = chance.randrange(10)
        if step < 5 or not open_calls:
            start, size = chance.choice(functions)
            _, site, parent, _ = open_calls[-1] if open_calls else (0, 1, chance.choice((WHOLE, CUT)), 0)
            inside = start + 1 + chance.randrange(size)
            fields = value(start), value(site), id_of(next_node)
            if detail == STACK:
                frame = value(inside, chance.choice((0, 1, 0x8000)), 48)
                yield event(NODES, id_of(next_node), counted([value(parent)]), counted([frame]))
            yield event(ENTRY, *fields, detail=detail)
            open_calls.append((start, inside, next_node, fields))
            next_node += 1
            continue
        fields = open_calls.pop()[3]
        if step < 8:
            yield event(EXIT, *fields, detail=detail)
        elif step == 8:
            yield event(GAP, value(100), value(3), b"\0")


def seed_events(path):
    symbols = [line.split() for line in run("nm", "-S", path).decode().splitlines()]
    functions = [(int(symbol[0], 16), int(symbol[1], 16)) for symbol in symbols
                 if len(symbol) == 4 and symbol[2] in "tT"]
    for form in range(FORMS):
        for detail in FAST, CALL_SITE, STACK:
            save("calls", f"{path.name}-{form}-{detail}", bytes([form]), loading(path, detail),
                 *wander(functions, detail))


def seed_trace_files():
    index = struct.pack(">4I4Q", 0xc1f1dcc1, 1, 1, 16, 0, 8 * 64, 64, 8 * 64)
    for name, order in ("little", "<"), ("big", ">"):
        packet = struct.pack(f"{order}I20xII5x", 0x75d11d57, 8 * 47, 8 * 48) + b"/* CTF */\n\0"
        save("calls", f"files-{name}", struct.pack("<BHB", FORMS, 128, len(index)), index, packet * 2)
