# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Run inside gdb: prints "frame TID PC INLINED LINE" for each frame of each thread."""
import gdb

gdb.execute("set backtrace past-main on")
for thread in gdb.selected_inferior().threads():
    thread.switch()
    frame = gdb.newest_frame()
    while frame:
        # gdb infers tail calls from debug information; they are not on the stack.
        kind, host = frame.type(), frame
        while host.type() == gdb.INLINE_FRAME:
            host = host.older()
        if host.type() != gdb.TAILCALL_FRAME:
            line = 0 if kind == gdb.SIGTRAMP_FRAME else frame.find_sal().line
            print("frame", thread.ptid[1], hex(frame.pc()), int(kind == gdb.INLINE_FRAME), line)
        frame = frame.older()
