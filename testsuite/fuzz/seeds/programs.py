# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Builds the programs that seeds are made from, and reads them."""
import collections
import pathlib
import re
import subprocess

PROGRAMS = pathlib.Path(__file__).resolve().parents[2] / "programs"
FILES = pathlib.Path("files")
SMALL = ["-nostdlib", "-fuse-ld=lld", "-Wl,--build-id,--eh-frame-hdr,-z,max-page-size=16"]

Cpu = collections.namedtuple("Cpu", "number word triple flags")
# variant.c has one line of ARM assembly.
X86_64 = Cpu(0, 8, "x86_64-linux-gnu", ["-D__asm__=", "-Dvolatile(...)="])
I386 = Cpu(1, 4, "i686-linux-gnu", X86_64.flags)
AARCH64 = Cpu(2, 8, "aarch64-linux-gnu", ["-mbranch-protection=pac-ret"])
ARM = Cpu(3, 4, "armv7a-linux-gnueabihf", ["-marm"])
THUMB = Cpu(3, 4, "armv7a-linux-gnueabihf", ["-mthumb"])
Section = collections.namedtuple("Section", "address bytes")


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
    return path


def sections_of(path):
    image = path.read_bytes()
    found = re.findall(r"\] (\.\S+) +\S+ +(\w{8,16}) (\w+) (\w+)",
                       run("readelf", "-SW", path).decode())
    sections = collections.defaultdict(lambda: Section(0, b""))
    for name, address, offset, size in found:
        sections[name] = Section(int(address, 16), image[int(offset, 16):][:int(size, 16)])
    return sections


def build_id_of(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path).decode())[1]
