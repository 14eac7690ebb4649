# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""make_elf.py SHAPE COUNT OUT: writes an x86_64 file of a size or shape that no compiler gives."""
import random
import struct
import sys

CODE = 0x1000
PROGBITS, SYMTAB, STRTAB, NOBITS = 1, 2, 3, 8
FUNCTION_SIZE = 64


def write_elf(path, code_size, sections, is_module=False, copies=1):
    """Sections are (name, type, bytes). .text is section 1, and has no bytes in the file."""
    names = b"\0.text\0" + b"".join(name.encode() + b"\0" for name, _, _ in sections)
    headers = [bytes(64), struct.pack("<IIQQQQ24x", 1, NOBITS, 6, CODE, 0, code_size)]
    offset, name_offset = 120, 7
    sections = [*sections, ("", STRTAB, names + b"\0")]
    for name, kind, data in sections:
        link, entry_size = (len(headers) + 1, 24) if kind == SYMTAB else (0, 0)
        headers += [struct.pack("<IIQQQQIIQQ", name_offset, kind, 0, 0, offset, len(data), link, 0,
                                1, entry_size)] * copies
        offset, name_offset = offset + len(data) + -len(data) % 8, name_offset + len(name) + 1
    with open(path, "wb") as out:
        out.write(struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 1 if is_module else 3, 62, 1,
                              0, 64, offset, 0, 64, 56, 1, 64, len(headers), len(headers) - 1))
        out.write(struct.pack("<IIQQQQQQ", 1, 5, 0, CODE, CODE, 0, code_size, 1))
        for _, _, data in sections:
            out.write(data + bytes(-len(data) % 8))
        out.write(b"".join(headers))


def unit(body):
    return struct.pack("<I", len(body)) + body


def debug_frame(functions):
    """Functions are (start, size, instructions). On entry the CFA is rsp+8."""
    cie = unit(b"\xff\xff\xff\xff\1\0\1\x78\x10\x0c\7\x08\x90\1")
    return ".debug_frame", PROGBITS, cie + b"".join(
        unit(struct.pack("<IQQ", 0, start, size) + program) for start, size, program in functions)


def symbol_table(symbols, names):
    """Symbols are (offset of the name, address, size)."""
    entries = b"".join(struct.pack("<IBxHQQ", name, 0x12, 1, address, size)
                       for name, address, size in symbols)
    return [(".symtab", SYMTAB, bytes(24) + entries), (".strtab", STRTAB, names)]


def debug_line(folder, files, program):
    header = b"\1\1\0\4\x0a\0\1\1\1\1\0\0\0\1" + folder + b"\0\0" + \
        b"".join(name + b"\0\1\0\0" for name in files) + b"\0"
    return ".debug_line", PROGBITS, unit(b"\2\0" + unit(header) + program)


def sequence(start, rows):
    return b"\0\x09\2" + struct.pack("<Q", start) + rows + b"\2\1\0\1\1"


def leb128(number):
    """Always three bytes."""
    return bytes([number & 127 | 128, number >> 7 & 127 | 128, number >> 14])


def program(count, out):
    """COUNT rows: eight in each function, as are its lines, and the functions in no order."""
    starts = list(range(CODE, CODE + count // 8 * FUNCTION_SIZE, FUNCTION_SIZE))
    random.Random(1).shuffle(starts)
    # As in libLLVM, there are about a thousand distinct rules.
    frames = [b"".join(b"\x48\x0e" + leb128(16 + 8 * (row + 7 * shape)) for row in range(7))
              for shape in range(140)]
    lines = b"\1" + b"\x2b" * 7
    write_elf(out, len(starts) * FUNCTION_SIZE, [
        debug_frame((start, FUNCTION_SIZE, frames[start // FUNCTION_SIZE % len(frames)])
                    for start in starts),
        *symbol_table(((1 + 18 * i, start, FUNCTION_SIZE) for i, start in enumerate(starts)),
                      b"\0" + b"".join(b"function_%08x\0" % start for start in starts)),
        debug_line(b"/src", [b"a.c"], b"".join(sequence(start, lines) for start in starts))])


def rows(count, out):
    """COUNT rows of a byte each, in one function."""
    write_elf(out, count, [debug_frame([(CODE, count, b"\x41" * count)])])


def shared_names(count, out, is_module=False):
    """Each name is the tail of the one before."""
    write_elf(out, count, symbol_table(((1 + i, i + (0 if is_module else CODE), 1)
                                        for i in range(count)), b"\0" + b"n" * 4 * count + b"\0"),
              is_module)


def shared_module_names(count, out):
    shared_names(count, out, True)


def shared_folder(count, out):
    """COUNT files in one folder with a long name."""
    each_file = b"".join(b"\4" + leb128(1 + i) + b"\x0f" for i in range(count))
    write_elf(out, count + 2, [debug_line(b"/" * 4 * count, [b"%d" % i for i in range(count)],
                                          sequence(CODE, each_file))])


def shared_sframe_rows(count, out):
    """COUNT functions that all have the same COUNT rows."""
    function = struct.pack("<iIIIBB2x", CODE, count, 0, count, 2, 0)
    rows_of_all = b"".join(struct.pack("<IBB", i, 3, 8 + i % 2 * 8) for i in range(count))
    header = struct.pack("<HBBBbbB5I", 0xdee2, 2, 1, 3, 0, -8, 0, count, count, len(rows_of_all), 0,
                         count * len(function))
    write_elf(out, count, [(".sframe", PROGBITS, header + function * count + rows_of_all)])


def shared_sections(count, out):
    """COUNT sections over the same bytes."""
    write_elf(out, 1, [(".data", PROGBITS, bytes(1 << 16))], copies=count)


SHAPES = (program, rows, shared_names, shared_module_names, shared_folder, shared_sframe_rows,
          shared_sections)
{shape.__name__: shape for shape in SHAPES}[sys.argv[1]](int(sys.argv[2]), sys.argv[3])
