# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for `perf`: the records of one process, as a file, as a pipe, and compressed."""
import struct
import subprocess

from programs import build_id_of, save

MMAP, LOST, COMM, EXIT, FORK, SAMPLE, MMAP2 = 1, 2, 3, 4, 7, 9, 10
ATTRIBUTES, END_OF_ROUND, FEATURE, COMPRESSED = 64, 68, 80, 81
IN_KERNEL, IN_USER, HAS_BUILD_ID = 1, 2, 1 << 14
IP_TID_TIME, CHAIN, REGISTERS_AND_STACK = 7, 1 << 5, 3 << 12
KERNEL_CHAIN, USER_CHAIN = 2**64 - 128, 2**64 - 512
ARCH_FEATURE, ID_IN_ALL_RECORDS = 6, 1 << 18
BASE, STACK, KERNEL = 0x10000, 0x7000_0000, 0xffff_ffff_8100_0000
# By CPU: the machine's name, the ABI, and the kernel's numbers of sp and pc.
MACHINES = [(b"x86_64", 2, 7, 8), (b"i686", 1, 7, 8), (b"aarch64", 2, 31, 32), (b"armv7l", 1, 13, 15)]


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def record(kind, body, misc=IN_USER):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def side_record(kind, body, time, misc=IN_USER):
    return record(kind, body + bytes(-len(body) % 8) + words(7 << 32 | 7, time), misc)


def seed_perf_data(path, cpu, text):
    machine, abi, sp, pc = MACHINES[cpu.number]
    code = BASE + text.address
    registers = [STACK + 16] * (pc + 1)
    registers[sp], registers[pc] = STACK, code + 4
    stack = b"".join((code + 5 * i).to_bytes(cpu.word, "little") for i in range(16))
    build_id = bytes.fromhex(build_id_of(path))
    for fields in CHAIN, CHAIN | REGISTERS_AND_STACK:
        attributes = struct.pack("<II", 1, 96) + words(
            0, 1000000, IP_TID_TIME | fields, 0, ID_IN_ALL_RECORDS, 0, 0, 0, 0, 2**(pc + 1) - 1, len(stack))
        sample = words(KERNEL + 16, 7 << 32 | 7, 5, 5, KERNEL_CHAIN, KERNEL + 16, USER_CHAIN, code + 4, code + 20)
        if fields != CHAIN:
            sample += words(abi, *registers, len(stack)) + stack + words(len(stack))
        records = b"".join((
            side_record(MMAP, words(2**32 - 1, KERNEL, 4096, KERNEL) + b"[kernel.kallsyms]_text\0", 1, IN_KERNEL),
            side_record(FORK, struct.pack("<4IQ", 7, 6, 7, 6, 1), 1),
            side_record(COMM, words(7 << 32 | 7) + b"demo\0", 2),
            side_record(MMAP2, words(7 << 32 | 7, BASE, 0x10000, 0) + struct.pack(
                "<I20sII", len(build_id), build_id, 5, 2) + f"/{path.name}\0".encode(), 3, IN_USER | HAS_BUILD_ID),
            record(SAMPLE, sample, IN_KERNEL), record(END_OF_ROUND, b""), record(SAMPLE, sample),
            side_record(LOST, words(1, 3), 6), side_record(EXIT, struct.pack("<4IQ", 7, 6, 7, 6, 7), 7)))
        arch = struct.pack("<I12s", 12, machine)
        pipe = b"PERFILE2" + words(16) + record(ATTRIBUTES, attributes + words(1)) + record(
            FEATURE, words(ARCH_FEATURE) + arch)
        packed = subprocess.run(("zstd", "-c"), input=records, check=True, stdout=subprocess.PIPE).stdout
        save("perf", f"{path.name}-{fields}-pipe", pipe, records)
        save("perf", f"{path.name}-{fields}-packed", pipe, record(COMPRESSED, packed))
        save("perf", f"{path.name}-{fields}-file", b"PERFILE2",
             words(104, 112, 104, 112, 216, len(records), 0, 0, 1 << ARCH_FEATURE, 0, 0, 0),
             attributes, words(0, 0), records, words(232 + len(records), len(arch)), arch)
