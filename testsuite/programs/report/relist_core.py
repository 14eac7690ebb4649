# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""relist_core.py CORE OUT [FOLDER]: rewrites an x86_64 core's lists as newer kernels write them.

Segments and mapped files are sorted by the size that was dumped. With FOLDER they keep their order
instead, and paths lose that prefix, as if an overlay were mounted there.
"""
import pathlib
import struct
import sys

PT_LOAD, PT_NOTE, NT_FILE = 1, 4, 0x46494c45
SEGMENT, MAPPING = struct.Struct("<2I6Q"), struct.Struct("<3Q")
TYPE, OFFSET, ADDRESS, DUMPED = 0, 2, 3, 5

core = bytearray(pathlib.Path(sys.argv[1]).read_bytes())
folder = sys.argv[3].encode() if sys.argv[3:] else None
(table,), (count,) = struct.unpack_from("<Q", core, 32), struct.unpack_from("<H", core, 56)
segments = list(SEGMENT.iter_unpack(core[table:table + count * SEGMENT.size]))
dumped = {segment[ADDRESS]: segment[DUMPED] for segment in segments if segment[TYPE] == PT_LOAD}

note = next(segment[OFFSET] for segment in segments if segment[TYPE] == PT_NOTE)
while True:
    name_size, size, kind = struct.unpack_from("<3I", core, note)
    body = note + 12 + (name_size + 3) // 4 * 4
    if kind == NT_FILE:
        break
    note = body + (size + 3) // 4 * 4
first, end = body + 16, body + size
paths = first + struct.unpack_from("<Q", core, body)[0] * MAPPING.size
files = list(zip(MAPPING.iter_unpack(core[first:paths]), bytes(core[paths:end]).split(b"\0")))

if folder:
    files = [(mapping, path.removeprefix(folder)) for mapping, path in files]
else:
    files.sort(key=lambda file: dumped[file[0][0]])
    segments.sort(key=lambda segment: (segment[TYPE] == PT_LOAD, segment[DUMPED]))
core[table:table + count * SEGMENT.size] = b"".join(SEGMENT.pack(*segment) for segment in segments)
core[first:end] = b"".join([MAPPING.pack(*mapping) for mapping, _ in files] +
                           [path + b"\0" for _, path in files]).ljust(end - first, b"\0")
pathlib.Path(sys.argv[2]).write_bytes(core)
