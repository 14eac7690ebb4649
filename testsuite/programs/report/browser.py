# SPDX-License-Identifier: MIT OR GPL-2.0-only
"""Drives a headless Chromium through its DevTools pipe, with real mouse and key events."""
import json
import os
import subprocess
import time

KEYS = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
PATIENCE_SECONDS = 60


def check(name, passed):
    print(f"{'PASS' if passed else 'FAIL'}: {name}", flush=True)


class Browser:
    def __init__(self, folder, *options):
        their_input, self.output = os.pipe()
        own_input, their_output = os.pipe()
        # Chromium expects the pipe on descriptors 3 and 4. It can resolve no name.
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{their_input} 4>&{their_output}', "bash", "chromium", "--headless",
             "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
             "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
             f"--user-data-dir={folder}", *options, *(["--no-sandbox"] if os.geteuid() == 0 else [])],
            pass_fds=(their_input, their_output), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(their_input)
        os.close(their_output)
        self.input, self.unread, self.number, self.session, self.events = own_input, b"", 0, {}, []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Runtime", "Page", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1200, 700)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.output)
        self.process.wait()

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.input, 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **parameters):
        self.number += 1
        request = {"id": self.number, "method": method, "params": parameters, **self.session}
        os.write(self.output, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.number:
            self.events.append(message)
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def load(self, method, **parameters):
        loads = len(self.seen("Page.loadEventFired"))
        self.call(method, **parameters)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.events.append(self.receive())

    def open(self, address):
        self.load("Page.navigate", url="about:blank")
        self.load("Page.navigate", url=address)

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, (expression, result)
        return result["result"].get("value")

    def comes_true(self, expression):
        """The limit only ends the wait for what will never be."""
        end = time.monotonic() + PATIENCE_SECONDS
        while not self.value(f"!!({expression})"):
            if time.monotonic() > end:
                return False
            time.sleep(0.05)
        return True

    def settle(self):
        self.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **more)

    def drag(self, start, end):
        self.mouse("Moved", *start)
        self.mouse("Pressed", *start, button="left", clickCount=1)
        self.mouse("Moved", *end, button="left")
        self.mouse("Released", *end, button="left", clickCount=1)

    def press(self, *keys):
        for key in keys:
            text = {"text": key} if len(key) == 1 else {"text": "\r"} if key == "Enter" else {}
            for kind, more in ("keyDown", text), ("keyUp", {}):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEYS.get(key, 0), **more)
