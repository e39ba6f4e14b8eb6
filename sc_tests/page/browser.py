"""Headless Chromium on local files, driven through the DevTools protocol on a pipe."""

import base64
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
    "--no-first-run",
    # It has no business on the network, whatever a page asks for.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    """One tab. `problems` lists what its page logged or threw, and each file or address that it asked for."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self._url = ""
        self._loaded = False
        self._calls = 0
        self._unread = b""
        self._session: dict[str, str] = {}
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self._profile.name}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >"$0/log" 2>&1', self._profile.name, *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1400, 1000)

    def close(self) -> None:
        self._process.communicate()  # It ends when its pipe does.
        self._profile.cleanup()

    def call(self, method: str, **parameters: Any) -> Any:
        assert self._process.stdin
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self._receive()).get("id") != self._calls:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            if not (more := self._process.stdout.read(1 << 20)):
                raise RuntimeError("Chromium has ended: " + Path(self._profile.name, "log").read_text())
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        self._notice(message.get("method"), message.get("params"))
        return message

    def _notice(self, event: str, details: Any) -> None:
        if event == "Page.loadEventFired":
            self._loaded = True
        elif event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.problems.append(f"console: {json.dumps(details)[:1000]}")
        elif event == "Network.requestWillBeSent":
            url = details["request"]["url"]
            if url != self._url and not url.startswith("data:"):
                self.problems.append(f"request: {url}")

    def open(self, page: Path) -> None:
        self._url = page.resolve().as_uri()
        self._loaded = False
        self.call("Page.navigate", url=self._url)
        while not self._loaded:
            self._receive()
        self.settle()

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in reply:
            raise RuntimeError(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def settle(self) -> None:
        """Waits for what the page does in its next frames."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")

    def mouse(self, action: str, x: float, y: float) -> None:
        """`action` is Moved, Pressed or Released."""
        button = {} if action == "Moved" else {"button": "left", "clickCount": 1}
        self.call("Input.dispatchMouseEvent", type=f"mouse{action}", x=x, y=y, **button)
        self.settle()

    def click(self, x: float, y: float) -> None:
        for action in ("Moved", "Pressed", "Released"):
            self.mouse(action, x, y)

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme: str) -> None:
        """`scheme` is light or dark."""
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.settle()

    def screenshot(self, file: Path) -> None:
        """Of the whole page."""
        self.resize(self.evaluate("innerWidth"), self.evaluate("Math.ceil(document.body.offsetHeight)"))
        self.settle()
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
