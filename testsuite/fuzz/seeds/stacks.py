# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for `walk` and `core`: made-up stacks over real code."""
import random
import struct

from programs import THUMB, save

STACK_END = 0x10000
# For each CPU, the words that end NT_PRSTATUS, and which is the pc.
CORE_REGISTERS = (28, 16), (18, 12), (35, 32), (19, 15)
chance = random.Random(1)


def stack_over(cpu, text, words):
    """Words that point into the code, and further up the stack."""
    thumb = int(cpu is THUMB)
    values = [text.address + (chance.randrange(len(text.bytes)) & -2) + thumb if chance.randrange(4)
              else STACK_END - cpu.word * chance.randrange(words - i) - cpu.word
              for i in range(words)]
    return b"".join(value.to_bytes(cpu.word, "little") for value in values)


def seed_walks(path, cpu, text, table):
    for number in range(8):
        stack = stack_over(cpu, text, 96)
        pc = text.address + (chance.randrange(len(text.bytes)) & -4) + int(cpu is THUMB)
        registers = [STACK_END - len(stack) + cpu.word * chance.randrange(4) for _ in range(32)]
        save("walk", f"{path.name}-{number}",
             struct.pack("<BBBHHHHI32H", cpu.number, number & 1, 0, 1, text.address + 9,
                         text.address, pc, 0xffffffff, *registers),
             *(struct.pack("<H", len(part)) + part for part in (stack[:64], stack, text.bytes)),
             table if number & 2 else b"")


def note(kind, description):
    return struct.pack("<III8s", 5, len(description), kind, b"CORE") + description + \
        bytes(-len(description) % 4)


def seed_core(path, cpu, text):
    """A core as small as can be: two threads, a stack, a file and a vDSO."""
    is_64 = cpu.word == 8
    image, stack, vdso = path.read_bytes(), stack_over(cpu, text, 64), 0x20000
    sp = STACK_END - len(stack)

    def words(*values):
        return b"".join(value.to_bytes(cpu.word, "little") for value in values)

    def thread(pc):
        count, pc_slot = CORE_REGISTERS[cpu.number]
        registers = words(*(pc if i == pc_slot else sp for i in range(count)))
        return note(1, bytes(112 if is_64 else 72) + registers)

    notes = (thread(text.address + 8) + thread(vdso + text.address) +
             note(3, bytes(136 if is_64 else 124)) + note(6, words(9, text.address, 33, vdso)) +
             note(0x46494c45, words(1, 4096, 0, 0x8000, 0) + f"{path.name}\0".encode()))
    segments = [(4, 0, 0, 0, notes), (1, 6, sp, len(stack), stack), (1, 5, 0, 0x8000, image[:1024]),
                (1, 5, vdso, len(image), image)]
    header_size, entry_size = (64, 56) if is_64 else (52, 32)
    core = image[:16] + b"\4\0" + image[18:24] + words(0, header_size, 0) + \
        struct.pack("<IHHHHHH", 0, header_size, entry_size, len(segments), 0, 0, 0)
    offset = header_size + entry_size * len(segments)
    for kind, flags, address, size, held in segments:
        place = words(offset, address, 0, len(held), size)
        core += struct.pack("<II", kind, flags) + place + words(4) if is_64 else \
            words(kind) + place + words(flags, 4)
        offset += len(held)
    save("core", path.name, core, *(segment[-1] for segment in segments))
