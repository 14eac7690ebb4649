# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for `formats` and `jit`: sections of unwind data."""
import re
import struct

from programs import AARCH64, PROGRAMS, X86_64, Section, save

CFI, SFRAME, EHABI, ORC = range(4)
DEBUG_FRAME, EXACT_SIZE = 1, 2


def save_format(name, reader, cpu, flags, index, data):
    if index.bytes or data.bytes:
        save("formats", name, struct.pack("<BBBQQH", reader, cpu.number, flags, index.address,
                                          data.address, len(index.bytes)), index.bytes, data.bytes)


def save_code(name, reader, text, data):
    if data.bytes:
        save("jit", name, struct.pack("<BqQ", reader, text.address - data.address, len(text.bytes)),
             data.bytes)


def seed_formats(path, cpu, sections):
    for reader, flags, index, data in ((CFI, EXACT_SIZE, ".eh_frame_hdr", ".eh_frame"),
                                       (CFI, DEBUG_FRAME | EXACT_SIZE, "", ".debug_frame"),
                                       (EHABI, 0, ".ARM.exidx", ".ARM.extab"),
                                       (ORC, 0, "", ".orc_unwind")):
        save_format(path.name + data, reader, cpu, flags, sections[index], sections[data])
    save_code(path.name + ".eh_frame", CFI, sections[".text"], sections[".eh_frame"])


def seed_sframe_versions():
    for fixture in sorted((PROGRAMS / "sframe/fixtures").iterdir()):
        lines = re.findall(r"^  0x(\w{8}) ([0-9a-f ]+)$", fixture.read_text(), re.M)
        section = Section(int(lines[0][0], 16), bytes.fromhex("".join(hex for _, hex in lines)))
        cpu = AARCH64 if fixture.name.startswith("aarch64") else X86_64
        save_format(fixture.stem, SFRAME, cpu, 0, Section(0, b""), section)
        save_code(fixture.stem, SFRAME, Section(0, bytes(section.address)), section)
