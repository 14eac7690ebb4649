# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""with_server.py FOLDER COMMAND...: runs COMMAND with FOLDER as its debuginfod, on loopback."""
import functools
import http.server
import os
import subprocess
import sys
import tempfile
import threading

handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=sys.argv[1])
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory() as cache:
    environment = dict(os.environ, DEBUGINFOD_CACHE_PATH=cache, no_proxy="127.0.0.1",
                       DEBUGINFOD_URLS=f"http://127.0.0.1:{server.server_port}")
    sys.exit(subprocess.call(sys.argv[2:], env=environment))
