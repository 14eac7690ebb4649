# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Seeds for the readers of Python's frames and of Go's table."""
import struct

from programs import save


def seed_python():
    for minor in range(9, 16):
        choice = {9: 6, 10: 7}.get(minor, 4)
        version = struct.pack("<Q", 3 << 24 | minor << 16 | 0xf0) if minor > 10 else b""
        for name, word in ("stack", 0x7108), ("small", 8):
            save("python", f"{minor}-{name}", bytes([choice]), version, b"xdebugpy" * (minor > 12),
                 version * (minor > 12), struct.pack("<Q", word) * 200)


def seed_go():
    """One function of 64 bytes, with one table of values that serves for sizes, files and lines."""
    for magic, start_line in (0xfffffff0, b""), (0xfffffff1, bytes(4)):
        for name in b"main.main", b"runtime.systemstack", b"runtime.sigpanic":
            function = struct.pack("<9I", 0, 0, 0, 0, 1, 1, 1, 3, 0) + start_line + bytes([0, 0, 0, 4])
            parts = [name + b"\0", bytes(4), b"main.go\0", bytes([0, 2, 32, 16, 32, 0]),
                     struct.pack("<3I", 0, 12, 64) + function + struct.pack("<7I", 0, 0, 1, 0, 0, 0, 0)]
            offsets = [72 + sum(map(len, parts[:i])) for i in range(len(parts))]
            save("go", f"{magic:x}-{name.decode()}", b"\0", struct.pack("<I4B8Q", magic, 0, 0, 1, 8, 1, 1, 0, *offsets),
                 *parts)
