# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""seeds.py STAPWIND: makes seeds/TARGET/ and files/ here, from the test suite's own programs.

The comment at the top of each target says what its input is.
"""
import collections
import gzip
import lzma
import pathlib
import random
import re
import struct
import subprocess
import sys

PROGRAMS = pathlib.Path(__file__).resolve().parent.parent / "programs"
FILES = pathlib.Path("files")
SMALL = ["-nostdlib", "-fuse-ld=lld", "-Wl,--build-id,--eh-frame-hdr,-z,max-page-size=16"]
GNU_AS = "-fno-integrated-as"
CFI, SFRAME, EHABI, ORC = range(4)
DEBUG_FRAME, EXACT_SIZE = 1, 2
STACK_END = 0x10000
# For each CPU, the words that end NT_PRSTATUS, and which is the pc.
CORE_REGISTERS = (28, 16), (18, 12), (35, 32), (19, 15)

Cpu = collections.namedtuple("Cpu", "number word triple flags")
# variant.c has one line of ARM assembly.
X86_64 = Cpu(0, 8, "x86_64-linux-gnu", ["-D__asm__=", "-Dvolatile(...)="])
I386 = Cpu(1, 4, "i686-linux-gnu", X86_64.flags)
AARCH64 = Cpu(2, 8, "aarch64-linux-gnu", ["-mbranch-protection=pac-ret"])
ARM = Cpu(3, 4, "armv7a-linux-gnueabihf", ["-marm"])
THUMB = Cpu(3, 4, "armv7a-linux-gnueabihf", ["-mthumb"])
Section = collections.namedtuple("Section", "address bytes")
chance = random.Random(1)


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def save(target, name, *parts):
    folder = pathlib.Path("seeds", target)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(b"".join(parts))


def build(name, cpu, source, *flags):
    path = FILES / name
    run("clang", "-w", "-Qunused-arguments", f"--target={cpu.triple}", *cpu.flags, "-Os", "-fPIC",
        "-fasynchronous-unwind-tables", f"-fdebug-prefix-map={PROGRAMS}=.",
        "-fdebug-compilation-dir=.", *SMALL, *flags, "-o", path, PROGRAMS / source)
    save("elf", name, path.read_bytes())
    return path


def sections_of(path):
    image = path.read_bytes()
    found = re.findall(r"\] (\.\S+) +\S+ +(\w{8,16}) (\w+) (\w+)",
                       run("readelf", "-SW", path).decode())
    sections = collections.defaultdict(lambda: Section(0, b""))
    for name, address, offset, size in found:
        sections[name] = Section(int(address, 16), image[int(offset, 16):][:int(size, 16)])
    return sections


def save_format(name, reader, cpu, flags, index, data):
    if index.bytes or data.bytes:
        save("formats", name, struct.pack("<BBBQQH", reader, cpu.number, flags, index.address,
                                          data.address, len(index.bytes)), index.bytes, data.bytes)


def seed_formats(path, cpu, sections):
    for reader, flags, index, data in ((CFI, EXACT_SIZE, ".eh_frame_hdr", ".eh_frame"),
                                       (CFI, DEBUG_FRAME | EXACT_SIZE, "", ".debug_frame"),
                                       (EHABI, 0, ".ARM.exidx", ".ARM.extab"),
                                       (ORC, 0, "", ".orc_unwind")):
        save_format(path.name + data, reader, cpu, flags, sections[index], sections[data])


def seed_sframe_versions():
    for fixture in sorted((PROGRAMS / "sframe/fixtures").iterdir()):
        lines = re.findall(r"^  0x(\w{8}) ([0-9a-f ]+)$", fixture.read_text(), re.M)
        section = Section(int(lines[0][0], 16), bytes.fromhex("".join(hex for _, hex in lines)))
        cpu = AARCH64 if fixture.name.startswith("aarch64") else X86_64
        save_format(fixture.stem, SFRAME, cpu, 0, Section(0, b""), section)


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


def seed_texts(library, text):
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", library).decode())[1]
    (FILES / "tmp").mkdir(exist_ok=True)
    profile = f"""period 1000000
kernel 6.1.0
unit 1 user {build_id} - {library}
unit 2 kernel 00aa - -
unit 3 module 00bb .text ext4
unit 4 anonymous - - -
root 1 complete
root 2 no\\x20unwind\\x20data
node 3 1 1 {text.address + 9:x} exact -
node 4 3 4 7f00 inexact _ZN4jit3runEv
node 5 2 2 1234 exact vfs_write
node 6 5 3 10 exact -
sample 6 4 77 3 3 a<b>&c
sample 0 3 77 1 2 dd
progress 4
lost 2 full
end
"""
    for writer in range(4):
        save("text", f"profile-{writer}", bytes([0, writer]), profile.encode())
    save("text", "perf-map", b"\1\x10", b"7f00 20 run\n0x7f10 100 Lazy:*main a.js:1\r\n")
    save("text", "stap-symbols", b"\2\0", b"""#if defined(STP_USE_DWARF_UNWINDER)
1,2,
#else
#endif
static struct _stp_symbol symbols[] = {
{ 0x10, "f" },
};
static struct _stp_module module = {
.name = "a\\"b",
.path = "/bin/a",
#if defined(STP_NEED_LINE_DATA)
#endif
.num_symbols = 1,
};
""")


def seed_from(path, cpu, stapwind):
    sections = sections_of(path)
    table = run(stapwind, "tables", "--format=raw", "--lines", path)
    seed_formats(path, cpu, sections)
    save("table", path.name, table)
    if sections[".text"].address:
        seed_walks(path, cpu, sections[".text"], table)
        seed_core(path, cpu, sections[".text"])


def main(stapwind):
    FILES.mkdir(exist_ok=True)
    for name, cpu, source, *flags in (
            ("x86_64", X86_64, "arm/variant.c", "-shared", "-gline-tables-only"),
            ("i386", I386, "arm/variant.c", "-shared", "-gdwarf-4", "-g1", "-gz"),
            ("aarch64", AARCH64, "arm/variant.c", "-shared", "-gline-tables-only"),
            ("arm", ARM, "arm/variant.c", "-shared", "-gdwarf-3", "-g1"),
            ("thumb", THUMB, "arm/variant.c", "-shared", "-fexceptions", "-s"),
            ("rules", X86_64, "tables/rules.S", "-static", "-Wl,--image-base=0", GNU_AS),
            ("debug-frame", X86_64, "tables/debug_frame.S", "-static", "-Wl,--image-base=0", "-DVERSION=4", GNU_AS),
            ("x86_64.ko", X86_64, "tables/module.S", "-c", "-g", GNU_AS),
            ("i386.ko", I386, "report/relay.c", "-c", "-g"),
            ("aarch64.ko", AARCH64, "report/relay.c", "-c", "-g"),
            ("arm.ko", ARM, "report/relay.c", "-c", "-g"),
            ("sframe", X86_64, "report/relay.c", "-shared", GNU_AS, "-Wa,--gsframe")):
        seed_from(build(name, cpu, source, *flags), cpu, stapwind)
    module = (FILES / "x86_64.ko").read_bytes()
    save("elf", "module.gz", gzip.compress(module, mtime=0))
    save("elf", "module.xz", lzma.compress(module))
    save("elf", "module.zst", run("zstd", "-c", FILES / "x86_64.ko"))
    seed_sframe_versions()
    seed_texts(FILES / "x86_64", sections_of(FILES / "x86_64")[".text"])


main(sys.argv[1])
