# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""speedscope_test.py SPEEDSCOPE FILE TEXT...: opens a file as speedscope's own command does, and reads its table."""
import base64
import json
import pathlib
import sys

from browser import Browser, check

speedscope, path, expected = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), sys.argv[3:]
loader = path.with_name("load.js")
loader.write_text(f"speedscope.loadFileFromBase64({json.dumps(path.name)}, '{base64.b64encode(path.read_bytes()).decode()}')")
with Browser(path.with_name("browser"), "--enable-unsafe-swiftshader") as browser:
    browser.open(f"file://{speedscope}/dist/release/index.html#view=sandwich&localProfilePath={loader}")
    for text in expected:
        check(f"it shows '{text}'", browser.comes_true(f"document.body.innerText.replace(/\\s+/g, ' ').includes({json.dumps(text)})"))
