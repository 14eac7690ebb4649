# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for `text`."""
import gzip
import struct

from programs import FILES, PROGRAMS, build_id_of, run, save


def seed_texts(library, text):
    build_id = build_id_of(library)
    profile = f"""ready 6.1.0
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
thread 78 server
sleep 6 4 77 78 100 worker
wake 78 250
lost 2 full
fired 9 300
command 77
end
"""
    for writer in range(4):
        save("text", f"profile-{writer}", bytes([0, writer]), profile.encode())
    save("text", "perf-map", b"\1\x10", b"7f00 20 run\n0x7f10 100 Lazy:*main a.js:1\r\n")
    save("text", "jitdump", b"\1\x10", struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0),
         struct.pack("<2IQ2I4Q4s", 0, 60, 5, 1, 1, 0, 0x7F00, 32, 0, b"run"),
         struct.pack("<2IQ2I5Q", 1, 64, 9, 1, 1, 0, 0x7F00, 0x8000, 32, 0))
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
    save("text", "frames", b"\3\0", f"""0 7f10 1 {text.address + 9:x} {build_id} {library}
5 7f20 2 {text.address + 40:x} - {library}
6 1000 0 1000 - \n""".encode())
    save("text", "needs", b"\4\0", b"#define STP_NEED_LINE_DATA\n/* stapwind:ids */ _stp_stack_user_\n")
    save("text", "options", b"\5d", b"-vvd\0ext4\0-e\0-d\0--ldd\0-d/bin/a\0--\0-d")
    save("text", "maps", b"\7\x20", b"""1000-2000 r--p 00000000 fe:01 12      /bin/a
2000-3000 r-xp 00001000 fe:01 12      /bin/a (deleted)
7000-8000 rw-p 00000000 00:00 0 \n""")
    seed_rc_files()


def seed_stored_profiles(stapwind):
    folded = b"p;[incomplete: x];f (inexact);g_[i];h_[k] 3\r\n# note\nq;j_[j] 1.0\n"
    (FILES / "a.folded").write_bytes(folded)
    run(stapwind, "report", FILES / "a.folded", "-o", FILES / "a.pb.gz")
    for options in range(0, 64, 9):
        save("stored", f"folded-{options}", bytes([options]), folded)
        for path in FILES / "a.pb.gz", PROGRAMS / "released/0.1/robust.pb.gz":
            save("stored", f"{path.name}-{options}", bytes([options]), gzip.decompress(path.read_bytes()))


def seed_rc_files():
    ours = f"-BMAKEFILES={FILES}/runtime/hook.mk -I{FILES}/tapsets -B {FILES}/installed/id=*"
    for name, text in (("theirs", "-v -DMAXBACKTRACE=64\n# 'a\r\n-g"),
                       ("enabled", f"{ours}\n-v\n"),
                       ("edited", f"\ufeff{ours}\r\n{ours} -v\r"),
                       ("stale", "-BMAKEFILES=/a -I/b -DSTAPWIND_BUILD_0x1\n")):
        save("text", f"rc-{name}", b"\6\0", text.encode())
