# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for `image`: a file as it lies in memory, behind 64-bit headers whatever its CPU."""
import struct

from programs import save

HEADERS_SIZE = 1024
PT_LOAD, PT_GNU_EH_FRAME, PT_GNU_SFRAME = 1, 0x6474e550, 0x6474e554
PF_R = 4
FIELD_RELATIVE = b"\4"


def segments_of(file, cpu):
    """For each: its type, flags, address, size, alignment and bytes."""
    table, size, count = struct.unpack_from("<32xQ14xHH" if cpu.word == 8 else "<28xI10xHH", file)
    for at in range(table, table + size * count, size):
        if cpu.word == 8:
            kind, flags, offset, address, _, held, length, align = struct.unpack_from("<2I6Q", file, at)
        else:
            kind, offset, address, _, held, length, flags, align = struct.unpack_from("<8I", file, at)
        yield kind, flags, address, length, align, file[offset:offset + held]


def save_image(name, segments, entry_point):
    headers = struct.pack("<2I6Q", PT_LOAD, PF_R, 0, 0, 0, 0, HEADERS_SIZE, 0)
    memory = b""
    for kind, flags, address, length, align, held in segments:
        headers += struct.pack("<2I6Q", kind, flags, 0, HEADERS_SIZE + address, 0, 0, length, align)
        if kind == PT_LOAD:
            memory = memory.ljust(address, b"\0") + held
    start = struct.pack("<4s20xQQ16xH6x", b"\x7fELF", HEADERS_SIZE + entry_point, 64, len(segments) + 1)
    save("image", name, (start + headers).ljust(HEADERS_SIZE, b"\0"), memory)


def seed_images(path, cpu, sections):
    file = path.read_bytes()
    entry_point, sframe = sections[".text"].address, sections[".sframe"]
    # lld knows nothing of SFrame: it leaves addresses relative to their fields, and makes no segment.
    if sframe.bytes:
        file = file.replace(sframe.bytes, sframe.bytes[:3] + FIELD_RELATIVE + sframe.bytes[4:])
    segments = list(segments_of(file, cpu))
    save_image(path.name, segments, entry_point)
    # As `gcc -static` leaves it.
    segments = [segment for segment in segments if segment[0] != PT_GNU_EH_FRAME]
    segments.append((PT_GNU_SFRAME, PF_R, sframe.address, len(sframe.bytes), 8, b""))
    save_image(path.name + "-unindexed", segments, entry_point)
