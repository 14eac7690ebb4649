# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""seeds STAPWIND: makes seeds/TARGET/ and files/ here, from the test suite's own programs.

The comment at the top of each target says what its input is.
"""
import gzip
import lzma
import sys

from images import seed_images
from languages import seed_go, seed_python
from programs import AARCH64, ARM, FILES, I386, THUMB, X86_64, build, run, save, sections_of
from samples import seed_perf_data
from stacks import seed_core, seed_walks
from texts import seed_stored_profiles, seed_texts
from traces import seed_events, seed_trace_files
from unwind_data import seed_formats, seed_sframe_versions

GNU_AS = "-fno-integrated-as"


def seed_from(path, cpu, stapwind):
    sections = sections_of(path)
    table = run(stapwind, "tables", "--format=raw", "--lines", path)
    seed_formats(path, cpu, sections)
    save("elf", path.name, path.read_bytes())
    save("build_id", path.name, path.read_bytes())
    save("table", path.name, table)
    if sections[".text"].address:
        seed_walks(path, cpu, sections[".text"], table)
        seed_core(path, cpu, sections[".text"])
        seed_perf_data(path, cpu, sections[".text"])
        seed_images(path, cpu, sections)


def main(stapwind):
    for folder in "installed/id=1", "kernel", "tmp/trace/index":
        (FILES / folder).mkdir(parents=True, exist_ok=True)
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
    (FILES / "kernel/ext4.ko").write_bytes(module)
    seed_sframe_versions()
    seed_python()
    seed_go()
    seed_stored_profiles(stapwind)
    seed_texts(FILES / "x86_64", sections_of(FILES / "x86_64")[".text"])
    seed_events(build("inlining", X86_64, "report/site.cc", "-shared", "-g",
                      "-finstrument-functions"))
    seed_events(FILES / "x86_64")
    seed_trace_files()


main(sys.argv[1])
