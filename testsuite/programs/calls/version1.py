# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""version1.py FOLDER [endless]: writes a trace in version 1 of the format.

Every later release must read it. With `endless`, damaged times follow.
"""
import pathlib
import struct
import sys

METADATA = """/* CTF 1.8 */
typealias integer { size = 8; } := u8;
typealias integer { size = 32; } := u32;
typealias integer { size = 64; } := u64;
trace { major = 1; minor = 8; byte_order = le; };
clock { name = ticks; freq = 1000000000; };
typealias integer { size = 64; map = clock.ticks.value; } := time;
stream {
    packet.context := struct { time timestamp_begin; time timestamp_end; };
    event.header := struct { u8 id; time timestamp; };
    event.context := struct { u32 _vtid; };
};
"""
CALL = "u64 addr; u64 call_site; u64 stack_id;"
NODES = "u64 first_id; u8 n; u32 parents[n]; u8 m; u64 frames[m];"
OBJECT = ("u64 object_id; u64 start; u64 _size; u64 bias; u8 lasting;"
          "u8 n; u8 build_id[n]; string path;")
FIELDS = {"entry": CALL, "exit": CALL, "define_nodes": NODES, "repeat_nodes": NODES,
          "define_object": OBJECT, "repeat_object": OBJECT}
TAG, OTHER_TAG, WHOLE, CUT, EXACT = 5 << 26, 6 << 26, 1, 2, 1 << 63


def event(name, time, payload, thread=7):
    return struct.pack("<BQI", list(FIELDS).index(name), time, thread) + payload


def call(name, time, stack_id, thread=7):
    return event(name, time, struct.pack("<3Q", 0x1200, 0x1011, stack_id), thread)


def nodes(name, time, first, *pairs):
    count = len(pairs)
    parents, frames = zip(*pairs)
    return event(name, time,
                 struct.pack(f"<QB{count}IB{count}Q", TAG | first, count, *parents, count, *frames))


def loaded(name, time, number, start, lasting, path):
    fields = struct.pack("<4Q2B", TAG | number, start, 0x1000, start, lasting, 0)
    return event(name, time, fields + path + b"\0")


folder = pathlib.Path(sys.argv[1])
(folder / "metadata").write_text(METADATA + "".join(
    f'event {{ name = "stapwind_calls_v1:{name}"; id = {number}; fields := struct {{ {text} }}; }};\n'
    for number, (name, text) in enumerate(FIELDS.items())))
(folder / "stream").write_bytes(b"".join([
    struct.pack("<2Q", 0, 1 << 62),
    loaded("define_object", 0, 1, 0x1000, 1, b"app"),
    nodes("define_nodes", 0, 3, (WHOLE, 0x1011), (3, 0x1208), (0, 0), (5, 0x1208), (3, 0x1208)),
    call("entry", 1, TAG | 4),
    call("entry", 2, TAG | 6),  # its caller is never defined
    call("entry", 3, TAG | 7),  # it is defined twice, and differently
    call("entry", 4, OTHER_TAG | 4),
    call("entry", 5, TAG | 99),
    call("exit", 6, TAG | 9),  # it is defined only later
    nodes("repeat_nodes", 7, 7, (4, 0x1208), (CUT, EXACT | 2 << 48 | 0x8031), (8, 0x1208)),
    loaded("repeat_object", 7, 2, 0x8000, 0, b"lib"),
    *(call(name, time, TAG | 4, thread) for name, time in (("entry", 8), ("exit", 1 << 62))
      for thread in (1, 2, 3) if "endless" in sys.argv[2:]),
]))
